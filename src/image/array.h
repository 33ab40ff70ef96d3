/* An array is an image that owns its memory. The layout is linear, so a copy of one is a box. */
#ifndef FEMUR_IMAGE_ARRAY_H
#define FEMUR_IMAGE_ARRAY_H

#include "image/image.h"

struct femur_array {
	struct femur_handle handle;
	/* `face` and `flags` are the entry layer's, and lie where programs look for them. */
	uint32_t face[12];
	bool is_level; /* Of a mipmap, with which it ends. */
	unsigned flags;
	struct femur_image image;
};

extern FEMUR_API struct femur_handles femur_arrays;

/* NULL if the handle is no array, or no longer one. */
static inline struct femur_array *femur_array_find(const void *handle)
{
	return femur_handles_find(&femur_arrays, (void *)handle);
}

/* `shape` gives all of the image but its place. */
FEMUR_API enum femur_status femur_array_create(const struct femur_image *shape, unsigned flags,
					       struct femur_array **out_array);
/* Waits for all work that could be using it. */
FEMUR_API enum femur_status femur_array_destroy(struct femur_array *array);
void femur_arrays_reset(const struct femur_device *device);

#endif
