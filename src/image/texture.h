/* Textures and surfaces: the descriptors of an image and of a sampler, where kernels read them. */
#ifndef FEMUR_IMAGE_TEXTURE_H
#define FEMUR_IMAGE_TEXTURE_H

#include "image/image.h"

#define FEMUR_SAMPLER_WORDS 8

/* What a coordinate outside the image reads. */
enum femur_edge {
	FEMUR_EDGE_WRAP,
	FEMUR_EDGE_CLAMP,
	FEMUR_EDGE_MIRROR,
	FEMUR_EDGE_BORDER
};

struct femur_sampler {
	enum femur_edge edges[3];
	bool linear, normalized_coordinates;
	bool normalized_values, srgb; /* As for femur_image_describe. */
};

/* It lies in pinned memory, and its address is what a kernel is given. */
struct femur_texture {
	uint32_t image[FEMUR_IMAGE_WORDS], sampler[FEMUR_SAMPLER_WORDS];
	struct femur_device *device;
	bool sampled;	     /* False for a surface. */
	max_align_t notes[]; /* The entry layer's. */
};

/* Without a sampler, it is a surface. An image of no elements gets a descriptor of zeros. */
FEMUR_API enum femur_status femur_texture_create(const struct femur_image *image,
						 const struct femur_sampler *sampler,
						 const void *notes, size_t notes_bytes,
						 struct femur_texture **out_texture);
/* NULL if the handle is no such object, or no longer one. */
FEMUR_API struct femur_texture *femur_texture_find(const void *handle, bool sampled);
/* Waits for all work that could be using it. FEMUR_BAD_VALUE where finding it would fail. */
FEMUR_API enum femur_status femur_texture_destroy(void *handle, bool sampled);
void femur_textures_reset(const struct femur_device *device);

#endif
