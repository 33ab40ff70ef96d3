/*
 * One thread polls for all that the host has to notice and that no interrupt announces. A thread
 * asleep on each signal would not do: the driver has interrupts for 4,096, and ROCr spins on the
 * rest.
 */
#ifndef FEMUR_DEVICE_WATCH_H
#define FEMUR_DEVICE_WATCH_H

#include <stdbool.h>

#include "util/status.h"

struct femur_watch {
	/* Never waits. True ends the watch, which the function may have freed or added again. */
	bool (*look)(struct femur_watch *watch);
	struct femur_watch *next;
};

/* Must have succeeded before a watch is added. */
enum femur_status femur_watcher_start(void);
void femur_watch_add(struct femur_watch *watch);
/* Says that something has happened for which a watch may be waiting. */
void femur_watcher_wake(void);

#endif
