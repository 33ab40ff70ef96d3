/*
 * Pinned buffers through which pageable memory is copied. A buffer is at most twice the size of its
 * contents, and each stream has a limit of its own on the bytes in flight.
 */
#ifndef FEMUR_COPY_STAGING_H
#define FEMUR_COPY_STAGING_H

#include "memory/map.h"
#include "queue/fence.h"

#define FEMUR_STAGING_BYTES MIB(2)
/* With this much in flight, a stream's next copy waits for its first. AMD's runtime has 4 to 16
 * MiB. */
#define FEMUR_STAGING_BYTES_PER_STREAM MIB(32)

struct femur_staging {
	struct femur_allocation *memory;
	struct femur_fence
		*busy; /* A reference to the fence of the last work that uses it, or NULL. */
	struct femur_staging *next;
};

/* Returns an idle buffer near the device, for up to FEMUR_STAGING_BYTES. `stream` is a stream's id.
 */
enum femur_status femur_staging_take(struct femur_device *device, uint64_t stream, size_t bytes,
				     struct femur_staging **out_buffer);
/* The buffer may still be busy. NULL is allowed. */
void femur_staging_give(struct femur_staging *buffer, uint64_t stream);
/* Frees the buffers that are idle. */
void femur_staging_trim(const struct femur_device *device);

#endif
