/* An image is memory that the texture unit reads as a 1D, 2D or 3D array of elements. */
#ifndef FEMUR_IMAGE_IMAGE_H
#define FEMUR_IMAGE_IMAGE_H

#include "copy/pitched.h"
#include "util/handles.h"

/* An image's start and row pitch must be multiples of this, on every GPU from gfx9 on. */
#define FEMUR_IMAGE_ALIGNMENT 256

enum femur_geometry {
	FEMUR_IMAGE_1D,
	FEMUR_IMAGE_2D,
	FEMUR_IMAGE_3D,
	FEMUR_IMAGE_1D_LAYERED,
	FEMUR_IMAGE_2D_LAYERED,
	FEMUR_IMAGE_BUFFER, /* A 1D image that may be longer, and can be fetched but not sampled. */
};

enum femur_channel_type {
	FEMUR_SIGNED,
	FEMUR_UNSIGNED,
	FEMUR_FLOAT
};

struct femur_format {
	uint8_t type;	       /* One of enum femur_channel_type. */
	uint8_t channel_bytes; /* 1, 2 or 4 */
	uint8_t channels;      /* 1, 2 or 4 */
};

struct femur_image {
	struct femur_device *device;
	struct {
		char *start;
		size_t row_pitch, slice_pitch;
	} layout;
	struct femur_extent elements; /* No dimension is 0. Layers count as depth. */
	enum femur_geometry geometry;
	struct femur_format format;
};

/* Returns the image's memory, with its allocation looked up, as one end of a copy. */
static inline struct femur_pitched femur_image_memory(const struct femur_image *image)
{
	return (struct femur_pitched){ image->layout.start, image->layout.row_pitch,
				       image->layout.slice_pitch,
				       femur_find_with_foreign(image->layout.start), 0 };
}

static inline size_t femur_element_bytes(struct femur_format format)
{
	return (size_t)format.channel_bytes * format.channels;
}

/* The size of a descriptor in words, which AMD's device library fixes. */
#define FEMUR_IMAGE_WORDS 12

FEMUR_API bool femur_device_has_images(const struct femur_device *device);

/*
 * Checks that the device supports this format and size. Without images, it returns
 * FEMUR_UNSUPPORTED.
 */
enum femur_status femur_image_check(const struct femur_image *image);

/* Sets the pitches that the hardware assumes, or needs at least. */
void femur_image_lay_out(struct femur_image *image);

/*
 * Has ROCr write the hardware's descriptor. With `normalized`, integers of up to 16 bits are read
 * as fractions. With `srgb` too, the colour channels of a four-byte element are converted from
 * sRGB.
 */
enum femur_status femur_image_describe(const struct femur_image *image, bool normalized, bool srgb,
				       uint32_t out_words[FEMUR_IMAGE_WORDS]);

#endif
