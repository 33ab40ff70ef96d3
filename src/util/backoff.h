/*
 * The pause between two polls of something that no interrupt announces. A thread spins for some
 * microseconds, then yields the CPU, and then sleeps for longer and longer.
 */
#ifndef FEMUR_UTIL_BACKOFF_H
#define FEMUR_UTIL_BACKOFF_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/compiler.h"

/* The state of one wait. The caller sets the first field or two, and leaves the others 0. */
struct femur_backoff {
	long longest_sleep_ns; /* With 0, the thread keeps yielding and never sleeps. */
	/* The thread yields for this long first. Its sleeps may then grow to 1/256 of their sum. */
	long active_ns;
	uint64_t start_ns;
	long sleep_ns;
	long slept_ns; /* The sum of all sleeps so far, for callers with a timeout. */
	unsigned polls;
};

/* A short kernel ends within this many polls, so that waiting for it makes no system call. */
#define FEMUR_SPIN_POLLS 256

/*
 * A limit on how far the host may run ahead of the GPU. The GPU may be waiting for the very thread
 * that the limit holds up, so a limit doubles when the GPU has stood still under it for a second.
 */
struct femur_throttle {
	unsigned doublings;
	uint64_t progress, since_ns;
};

/*
 * Whether a caller who has `amount` outstanding must pause and ask again. `progress` is any number
 * that changes when the GPU gets on.
 */
bool femur_throttle_holds(struct femur_throttle *throttle, size_t amount, size_t limit,
			  uint64_t progress);

/* Whether the next pause would be a sleep. */
bool femur_backoff_is_sleepy(struct femur_backoff *backoff);
FEMUR_API void femur_backoff_pause(struct femur_backoff *backoff);
/* Returns the length of the next sleep, for a caller that sleeps on something that can wake it. */
long femur_backoff_next_sleep(struct femur_backoff *backoff);

#endif
