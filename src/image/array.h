/*
 * An array is an image that owns its memory. Its layout is linear, so it is copied like any pitched
 * memory.
 */
#ifndef FEMUR_IMAGE_ARRAY_H
#define FEMUR_IMAGE_ARRAY_H

#include "image/image.h"

struct femur_array {
	struct femur_handle handle;
	/*
	 * Programs read an array's fields through its handle, so the entry layer fills these in
	 * with HIP 5's layout.
	 */
	uint32_t public_fields[12];
	bool is_level; /* True if the array is a level of a mipmap, and is freed with it. */
	unsigned flags;
	struct femur_image image;
};

extern FEMUR_API struct femur_handles femur_arrays;

/* Returns NULL unless the handle is a live array. */
static inline struct femur_array *femur_array_find(const void *handle)
{
	return femur_handles_find(&femur_arrays, (void *)handle);
}

/* Creates an array with the device, size, geometry and format of `shape`. */
FEMUR_API enum femur_status femur_array_create(const struct femur_image *shape, unsigned flags,
					       struct femur_array **out_array);
/* Waits for all work that could be using the array, and frees it. */
FEMUR_API enum femur_status femur_array_destroy(struct femur_array *array);
void femur_arrays_reset(const struct femur_device *device);

#endif
