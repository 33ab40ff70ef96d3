/* What the software GPU takes from the process around it: stderr, a clock and threads. */
#ifndef SOFTGPU_HOST_H
#define SOFTGPU_HOST_H

#include <time.h>

#include "types.h"

enum {
	NS_PER_US = 1000,
	NS_PER_MS = 1000000,
	NS_PER_S = 1000000000
};

void host_report(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void host_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Zeroed memory, aligned for vectors. Hardware cannot report a lack of it, so this aborts. */
void *host_allocate(size_t size);
/* The same from calloc, for free. */
void *host_allocate_small(size_t size);

u64 host_now_ns(void);
/* The clock of packet timestamps and of s_memrealtime. */
u64 host_gpu_ticks(void);
u32 host_gpu_clock_hz(void);
/* Gives that clock a rate and a start that no program can have guessed. */
void host_skew_gpu_clock(u32 seed);
/* The time on CLOCK_MONOTONIC that lies ns ahead. */
struct timespec host_deadline(u64 ns);

/* Starts a detached thread that takes none of the program's signals. */
void host_start_thread(void *(*run)(void *), void *argument);

#endif
