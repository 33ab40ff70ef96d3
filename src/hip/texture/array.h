/* The parts of creating an array that mipmaps share. */
#ifndef FEMUR_HIP_TEXTURE_ARRAY_H
#define FEMUR_HIP_TEXTURE_ARRAY_H

#include "hip/texture/format.h"
#include "image/array.h"

/*
 * Checks a request for an array on the current device. The device's size limits are checked later.
 */
hipError_t hip_shape_array(struct femur_format format, hipExtent extent, unsigned flags,
			   struct femur_image *out_shape);
/* Returns the array's descriptor, in which an axis that the array lacks has a size of 0. */
HIP_ARRAY3D_DESCRIPTOR hip_describe_array(const struct femur_array *array);
/* Fills in the fields that programs may read through the handle. */
void hip_fill_public_fields(struct femur_array *array);

#endif
