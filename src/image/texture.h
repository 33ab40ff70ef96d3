/*
 * A texture is an image descriptor and a sampler descriptor in memory that kernels can read. A
 * surface has no sampler.
 */
#ifndef FEMUR_IMAGE_TEXTURE_H
#define FEMUR_IMAGE_TEXTURE_H

#include "image/image.h"

#define FEMUR_SAMPLER_WORDS 8

/* What a coordinate outside the image reads. */
enum femur_address_mode {
	FEMUR_ADDRESS_WRAP,
	FEMUR_ADDRESS_CLAMP,
	FEMUR_ADDRESS_MIRROR,
	FEMUR_ADDRESS_BORDER
};

struct femur_sampler {
	enum femur_address_mode address_modes[3];
	float border[4];
	bool linear, normalized_coordinates;
	bool normalized_values, srgb; /* These are passed to femur_image_describe. */
};

/* A texture lies in pinned memory, and its address is the handle that kernels are given. */
struct femur_texture {
	uint32_t image[FEMUR_IMAGE_WORDS], sampler[FEMUR_SAMPLER_WORDS];
	struct femur_device *device;
	bool sampled;		  /* It is false for a surface. */
	max_align_t api_params[]; /* The entry layer keeps the program's description here. */
};

/*
 * Creates a texture, or a surface if `sampler` is NULL. An empty image gets a descriptor of zeros.
 */
FEMUR_API enum femur_status femur_texture_create(const struct femur_image *image,
						 const struct femur_sampler *sampler,
						 const void *api_params, size_t api_params_bytes,
						 struct femur_texture **out_texture);
/* Returns NULL unless the handle is a live texture or, if `sampled` is false, a live surface. */
FEMUR_API struct femur_texture *femur_texture_find(const void *handle, bool sampled);
/*
 * Waits for all work that could be using the object, and frees it. A bad handle gives
 * FEMUR_BAD_VALUE.
 */
FEMUR_API enum femur_status femur_texture_destroy(void *handle, bool sampled);
void femur_textures_reset(const struct femur_device *device);

#endif
