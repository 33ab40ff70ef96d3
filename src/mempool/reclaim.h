/* Giving up the memory that the core keeps for later, when a device has run out. */
#ifndef FEMUR_MEMPOOL_RECLAIM_H
#define FEMUR_MEMPOOL_RECLAIM_H

#include "device/device.h"

enum femur_patience {
	FEMUR_NO_WAIT, /* This is for a thread that a kernel may be waiting for. */
	FEMUR_BRIEF_WAIT,
	FEMUR_FULL_WAIT,
};

/*
 * Returns whether anything was released. It first waits for the frees that are pending in pools and
 * graphs, but for those that wait for the host.
 */
FEMUR_API FEMUR_COLD bool femur_reclaim(struct femur_device *device, enum femur_patience patience);

/* Evaluates an attempt to allocate, and does so again if it lacked memory that could be reclaimed.
 */
#define FEMUR_RETRY_AFTER_RECLAIM(device, attempt) FEMUR_RETRY(device, FEMUR_FULL_WAIT, attempt)
#define FEMUR_RETRY(device, patience, attempt) \
	__extension__({ \
		enum femur_status first_ = (attempt); \
\
		unlikely(first_ == FEMUR_NO_MEMORY) && femur_reclaim(device, patience) \
			? (enum femur_status)(attempt) \
			: first_; \
	})

#endif
