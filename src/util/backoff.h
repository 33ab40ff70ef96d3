/*
 * The pause between two polls of something that no interrupt announces. A thread spins for some
 * microseconds, then yields the CPU, and then sleeps for longer and longer.
 */
#ifndef FEMUR_UTIL_BACKOFF_H
#define FEMUR_UTIL_BACKOFF_H

#include "util/compiler.h"

/* The state of one wait. The caller sets the first field and leaves the others 0. */
struct femur_backoff {
	long longest_sleep_ns; /* With 0, the thread keeps yielding and never sleeps. */
	long sleep_ns;
	long slept_ns; /* The sum of all sleeps so far, for callers with a timeout. */
	unsigned polls;
};

/* A short kernel ends within this many polls, so that waiting for it makes no system call. */
#define FEMUR_SPIN_POLLS 256

FEMUR_API void femur_backoff_pause(struct femur_backoff *backoff);
/* Returns the length of the next sleep, for a caller that sleeps on something that can wake it. */
long femur_backoff_next_sleep(struct femur_backoff *backoff);

#endif
