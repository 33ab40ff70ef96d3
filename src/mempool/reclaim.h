/* Giving up the memory that the core keeps for later, when a device has run out. */
#ifndef FEMUR_MEMPOOL_RECLAIM_H
#define FEMUR_MEMPOOL_RECLAIM_H

#include "device/device.h"

/*
 * Returns whether anything was released. With `may_wait`, it first waits for the frees that are
 * pending in pools, so a thread that a kernel is waiting for must not ask for that.
 */
FEMUR_API FEMUR_COLD bool femur_reclaim(struct femur_device *device, bool may_wait);

/* Evaluates an attempt to allocate, and does so again if it lacked memory that could be reclaimed.
 */
#define FEMUR_RETRY_AFTER_RECLAIM(device, attempt) FEMUR_RETRY(device, true, attempt)
#define FEMUR_RETRY(device, may_wait, attempt) \
	__extension__({ \
		enum femur_status first_ = (attempt); \
\
		unlikely(first_ == FEMUR_NO_MEMORY) && femur_reclaim(device, may_wait) ? (attempt) \
										       : first_; \
	})

#endif
