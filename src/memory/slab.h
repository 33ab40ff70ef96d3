/*
 * Device memory for the runtime's own short-lived needs, such as OpenMP's mappings. Small blocks
 * are cut from larger allocations, which are kept, so that most requests never reach ROCr.
 */
#ifndef FEMUR_MEMORY_SLAB_H
#define FEMUR_MEMORY_SLAB_H

#include "device/device.h"

/* The block is aligned to 256 bytes. */
FEMUR_API enum femur_status femur_slab_take(struct femur_device *device, size_t size,
					    char **out_block);
/* The block must be idle, and `size` what it was taken with. */
FEMUR_API void femur_slab_give(struct femur_device *device, char *block, size_t size);
/* Frees the allocations of which no block is taken. False if there were none. */
bool femur_slabs_trim(const struct femur_device *device);

#endif
