/* What arrays offer to mipmaps. */
#ifndef FEMUR_HIP_TEXTURE_ARRAY_H
#define FEMUR_HIP_TEXTURE_ARRAY_H

#include "hip/texture/format.h"
#include "image/array.h"

/* Checks a request for an array on the current device, but for the device's limits. */
hipError_t hip_shape_array(struct femur_format format, hipExtent extent, unsigned flags,
			   struct femur_image *out_shape);
/* An axis that the array does not have counts 0. */
HIP_ARRAY3D_DESCRIPTOR hip_describe_array(const struct femur_array *array);
/* Writes what programs may read through the handle. */
void hip_show_array(struct femur_array *array);

#endif
