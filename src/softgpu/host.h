/* The host's services that the software GPU uses: stderr, memory, a clock and threads. */
#ifndef SOFTGPU_HOST_H
#define SOFTGPU_HOST_H

#include <time.h>

#include "types.h"

enum {
	ENGINE_MHZ = 1700,
	NS_PER_US = 1000,
	NS_PER_MS = 1000000,
	NS_PER_S = 1000000000
};

void host_report(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void host_abort(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Maps zeroed, page-aligned memory. Hardware could not report a failure, so this aborts. */
void *host_allocate(size_t size);
/* Like host_allocate, but takes the memory from calloc, so that it can be freed. */
void *host_allocate_small(size_t size);

u64 host_now_ns(void);
/* The clock that a kernel's clock64 reads. It runs at ENGINE_MHZ, which the driver reports. */
u64 host_shader_cycles(void);
/* The clock of packet timestamps and of s_memrealtime. */
u64 host_gpu_ticks(void);
u32 host_gpu_clock_hz(void);
/* Gives the GPU's clock an odd frequency and offset, which expose programs that assume them. */
void host_skew_gpu_clock(u32 seed);
/* Returns the time on CLOCK_MONOTONIC that is ns nanoseconds from now. */
struct timespec host_deadline(u64 ns);

/* Starts a detached thread with all signals blocked, so that it receives none of the program's. */
void host_start_thread(void *(*run)(void *), void *argument);

#endif
