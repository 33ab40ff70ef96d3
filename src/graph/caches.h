/* The device memory that the core keeps for later, and gives up when a device has run out. */
#ifndef FEMUR_GRAPH_CACHES_H
#define FEMUR_GRAPH_CACHES_H

#include "graph/block.h"
#include "stream/pool.h"

/* Whether there was any. It may wait for the device, so the graphs' lock must not be held. */
FEMUR_API FEMUR_COLD bool femur_caches_release(struct femur_device *device);

/* The status of an allocation for the program, which is tried again if that makes room. */
#define FEMUR_MAKING_ROOM(device, allocation) \
	__extension__({ \
		enum femur_status tried = (allocation); \
\
		unlikely(tried == FEMUR_NO_MEMORY) && femur_caches_release(device) ? (allocation) \
										   : tried; \
	})

#endif
