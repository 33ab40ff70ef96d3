/* The three ways in which HIP names the elements of an image. */
#ifndef FEMUR_HIP_TEXTURE_FORMAT_H
#define FEMUR_HIP_TEXTURE_FORMAT_H

#include "hip/entry.h"
#include "image/image.h"

/* As WITH_GPU, for an entry point that needs the current device to have images. */
#define WITH_IMAGES(result) \
	WITH_GPU(femur_device_has_images(hip_device()) ? (result) : hipErrorNotSupported)

/* These return a format with no channels if HIP's description is invalid. */
struct femur_format hip_format_of_channels(hipChannelFormatDesc desc);
struct femur_format hip_format_of_driver(hipArray_Format format, unsigned channels);
struct femur_format hip_format_of_view(hipResourceViewFormat format);

hipChannelFormatDesc hip_channels_of(struct femur_format format);
hipArray_Format hip_driver_format_of(struct femur_format format);

#endif
