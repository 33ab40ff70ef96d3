/* Pinned buffers through which pageable memory is copied. */
#ifndef FEMUR_COPY_STAGING_H
#define FEMUR_COPY_STAGING_H

#include "memory/map.h"
#include "queue/fence.h"

#define FEMUR_STAGING_BYTES MIB(2)

struct femur_staging {
	struct femur_allocation *memory;
	struct femur_fence *busy; /* The last work that uses it, or NULL. The buffer's reference. */
	struct femur_staging *next;
};

/* Gives an idle buffer near the device. */
enum femur_status femur_staging_take(struct femur_device *device,
				     struct femur_staging **out_buffer);
/* The buffer may still be busy. NULL is allowed. */
void femur_staging_give(struct femur_staging *buffer);

/* Waits until the buffer is no longer busy. */
enum femur_status femur_staging_wait(struct femur_staging *buffer);

#endif
