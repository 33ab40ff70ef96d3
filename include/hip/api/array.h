/*
 * Arrays: images in a layout of the device's choosing. Their dimensions count elements, but the
 * offsets and widths of copies count bytes.
 */
#ifndef FEMUR_HIP_API_ARRAY_H
#define FEMUR_HIP_API_ARRAY_H

#include "copy.h"

FEMUR_HIP_BEGIN

/* Flags of an array. */
#define hipArrayDefault 0x0
#define hipArrayLayered 0x1
#define hipArraySurfaceLoadStore 0x2
#define hipArrayCubemap 0x4
#define hipArrayTextureGather 0x8

typedef enum hipArray_Format {
	HIP_AD_FORMAT_UNSIGNED_INT8 = 0x1,
	HIP_AD_FORMAT_UNSIGNED_INT16 = 0x2,
	HIP_AD_FORMAT_UNSIGNED_INT32 = 0x3,
	HIP_AD_FORMAT_SIGNED_INT8 = 0x8,
	HIP_AD_FORMAT_SIGNED_INT16 = 0x9,
	HIP_AD_FORMAT_SIGNED_INT32 = 0xa,
	HIP_AD_FORMAT_HALF = 0x10,
	HIP_AD_FORMAT_FLOAT = 0x20,
} hipArray_Format;

typedef struct HIP_ARRAY_DESCRIPTOR {
	size_t Width;
	size_t Height;
	hipArray_Format Format;
	unsigned int NumChannels;
} HIP_ARRAY_DESCRIPTOR;

typedef struct HIP_ARRAY3D_DESCRIPTOR {
	size_t Width;
	size_t Height;
	size_t Depth;
	hipArray_Format Format;
	unsigned int NumChannels;
	unsigned int Flags;
} HIP_ARRAY3D_DESCRIPTOR;

/* A chain of arrays, each half the size of the one before. */
typedef struct hipMipmappedArray {
	void *data;
	hipChannelFormatDesc desc;
	unsigned int type;
	unsigned int width;
	unsigned int height;
	unsigned int depth;
	unsigned int min_mipmap_level;
	unsigned int max_mipmap_level;
	unsigned int flags;
	hipArray_Format format;
	unsigned int num_channels;
} hipMipmappedArray;

typedef struct hipMipmappedArray *hipMipmappedArray_t;
typedef const struct hipMipmappedArray *hipMipmappedArray_const_t;
typedef hipMipmappedArray_t hipmipmappedArray;

/* The kinds of memory that can lie behind a texture or surface. */
typedef enum hipResourceType {
	hipResourceTypeArray = 0,
	hipResourceTypeMipmappedArray = 1,
	hipResourceTypeLinear = 2,
	hipResourceTypePitch2D = 3,
} hipResourceType;

typedef struct hipArrayMemoryRequirements {
	size_t alignment;
	size_t size;
} hipArrayMemoryRequirements;

FEMUR_HIP_END

#endif
