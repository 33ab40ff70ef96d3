/*
 * A mipmap is a list of separate arrays, each half the size of the one before, because ROCr has no
 * mipmapped images.
 */
#ifndef FEMUR_IMAGE_MIPMAP_H
#define FEMUR_IMAGE_MIPMAP_H

#include "image/array.h"

struct femur_mipmap {
	struct femur_handle handle;
	uint32_t public_fields[14]; /* The entry layer fills these in, as it does for an array. */
	unsigned count;
	struct femur_array **levels;
};

extern FEMUR_API struct femur_handles femur_mipmaps;

/* Returns NULL unless the handle is a live mipmap. */
static inline struct femur_mipmap *femur_mipmap_find(const void *handle)
{
	return femur_handles_find(&femur_mipmaps, (void *)handle);
}

/* `shape` and `flags` are those of the first level. */
FEMUR_API enum femur_status femur_mipmap_create(const struct femur_image *shape, unsigned flags,
						unsigned count, struct femur_mipmap **out_mipmap);
/* Waits for all work that could be using the mipmap, and frees it. */
FEMUR_API enum femur_status femur_mipmap_destroy(struct femur_mipmap *mipmap);
void femur_mipmaps_reset(const struct femur_device *device);

#endif
