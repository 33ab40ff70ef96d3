/* An image is memory that the texture unit reads as a line, plane or volume of elements. */
#ifndef FEMUR_IMAGE_IMAGE_H
#define FEMUR_IMAGE_IMAGE_H

#include "copy/pitched.h"
#include "util/handles.h"

/* Of an image's start and of its rows' pitch, on every GPU from gfx9 on. */
#define FEMUR_IMAGE_ALIGNMENT 256

enum femur_geometry {
	FEMUR_LINE,
	FEMUR_PLANE,
	FEMUR_VOLUME,
	FEMUR_LAYERED_LINE,
	FEMUR_LAYERED_PLANE,
	FEMUR_BUFFER, /* A line that may be longer, and is fetched but not sampled. */
};

enum femur_number {
	FEMUR_SIGNED,
	FEMUR_UNSIGNED,
	FEMUR_FLOAT
};

struct femur_format {
	uint8_t number;	       /* enum femur_number */
	uint8_t channel_bytes; /* 1, 2 or 4 */
	uint8_t channels;      /* 1, 2 or 4 */
};

struct femur_image {
	struct femur_device *device;
	struct {
		char *start;
		size_t row_pitch, slice_pitch;
	} at;
	struct femur_extent elements; /* None is 0. Layers count as slices. */
	enum femur_geometry geometry;
	struct femur_format format;
};

/* The image's memory as a located end of a copy. */
static inline struct femur_pitched femur_image_end(const struct femur_image *image)
{
	return (struct femur_pitched){ image->at.start, image->at.row_pitch, image->at.slice_pitch,
				       femur_find_with_foreign(image->at.start), 0 };
}

static inline size_t femur_element_bytes(struct femur_format format)
{
	return (size_t)format.channel_bytes * format.channels;
}

/* The size of a descriptor in words, which AMD's device library fixes. */
#define FEMUR_IMAGE_WORDS 12

FEMUR_API bool femur_device_has_images(const struct femur_device *device);

/* Whether the device takes this format and size. FEMUR_UNSUPPORTED if it has no images at all. */
enum femur_status femur_image_check(const struct femur_image *image);

/* Sets the pitches that the hardware assumes, or needs at least. */
void femur_image_lay_out(struct femur_image *image);

/*
 * Has ROCr write the hardware's descriptor. With `normalized`, integers of up to 16 bits read as
 * fractions; with `srgb` too, the colours among four such bytes are made linear.
 */
enum femur_status femur_image_describe(const struct femur_image *image, bool normalized, bool srgb,
				       uint32_t out_words[FEMUR_IMAGE_WORDS]);

#endif
