/*
 * One thread polls for everything that the host has to notice and that no interrupt announces. A
 * thread asleep on each signal would not do: the driver has interrupts for 4,096 signals, and ROCr
 * spins on the rest.
 */
#ifndef FEMUR_UTIL_POLLER_H
#define FEMUR_UTIL_POLLER_H

#include <stdbool.h>

#include "util/status.h"

struct femur_poll_task {
	/*
	 * Checks the task without blocking. It returns true if the task is done, and may then free
	 * it.
	 */
	bool (*poll)(struct femur_poll_task *task);
	struct femur_poll_task *next;
};

/* Starts the thread, unless it runs already. This must have succeeded before a task is added. */
enum femur_status femur_poller_start(void);
void femur_poller_add(struct femur_poll_task *task);
/* Makes the thread poll at once, because something has happened that a task may be waiting for. */
void femur_poller_wake(void);

#endif
