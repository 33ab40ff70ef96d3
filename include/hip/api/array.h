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

/* Builds the description of an element from the bits in each channel. */
hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind);

/* Allocates a 2D array, or with a height of 0 a 1D one. */
hipError_t hipMallocArray(hipArray_t *array, const hipChannelFormatDesc *desc, size_t width,
			  size_t height FEMUR_HIP_OR(0),
			  unsigned int flags FEMUR_HIP_OR(hipArrayDefault));

/* Allocates an array of up to three dimensions, or a layered one. */
hipError_t hipMalloc3DArray(hipArray_t *array, const hipChannelFormatDesc *desc, hipExtent extent,
			    unsigned int flags);

/* The driver's form of hipMallocArray. */
hipError_t hipArrayCreate(hipArray_t *array, const HIP_ARRAY_DESCRIPTOR *desc);

/* The driver's form of hipMalloc3DArray. */
hipError_t hipArray3DCreate(hipArray_t *array, const HIP_ARRAY3D_DESCRIPTOR *desc);

/* Frees an array. */
hipError_t hipFreeArray(hipArray_t array);

/* The driver's form of hipFreeArray. */
hipError_t hipArrayDestroy(hipArray_t array);

/* Gives the element format, the extent and the flags of an array. */
hipError_t hipArrayGetInfo(hipChannelFormatDesc *desc, hipExtent *extent, unsigned int *flags,
			   hipArray_t array);

/* Gives the element format of an array. */
hipError_t hipGetChannelDesc(hipChannelFormatDesc *desc, hipArray_const_t array);

/* Describes a 1D or 2D array. */
hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR *desc, hipArray_t array);

/* Describes an array of any shape. */
hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR *desc, hipArray_t array);

/* Allocates a mipmapped array. */
hipError_t hipMallocMipmappedArray(hipMipmappedArray_t *mipmap, const hipChannelFormatDesc *desc,
				   hipExtent extent, unsigned int num_levels,
				   unsigned int flags FEMUR_HIP_OR(0));

/* The driver's form of hipMallocMipmappedArray. */
hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t *mipmap, HIP_ARRAY3D_DESCRIPTOR *desc,
				   unsigned int num_levels);

/* Frees a mipmapped array. */
hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap);

/* The driver's form of hipFreeMipmappedArray. */
hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap);

/* Gives one level as an array. Level 0 is the largest. */
hipError_t hipGetMipmappedArrayLevel(hipArray_t *array, hipMipmappedArray_const_t mipmap,
				     unsigned int level);

/* The driver's form of hipGetMipmappedArrayLevel. */
hipError_t hipMipmappedArrayGetLevel(hipArray_t *array, hipMipmappedArray_t mipmap,
				     unsigned int level);

/* Copies a rectangle into an array, at (x, y). */
hipError_t hipMemcpy2DToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t src_pitch,
			      size_t width, size_t height, hipMemcpyKind kind);

/* Queues a copy of a rectangle into an array, at (x, y). */
hipError_t hipMemcpy2DToArrayAsync(hipArray_t dst, size_t x, size_t y, const void *src,
				   size_t src_pitch, size_t width, size_t height,
				   hipMemcpyKind kind, hipStream_t stream FEMUR_HIP_OR(0));

/* Copies the rectangle at (x, y) out of an array. */
hipError_t hipMemcpy2DFromArray(void *dst, size_t dst_pitch, hipArray_const_t src, size_t x,
				size_t y, size_t width, size_t height, hipMemcpyKind kind);

/* Queues a copy of the rectangle at (x, y) out of an array. */
hipError_t hipMemcpy2DFromArrayAsync(void *dst, size_t dst_pitch, hipArray_const_t src, size_t x,
				     size_t y, size_t width, size_t height, hipMemcpyKind kind,
				     hipStream_t stream FEMUR_HIP_OR(0));

/* Copies a rectangle from one array to another. */
hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y, hipArray_const_t src,
				   size_t src_x, size_t src_y, size_t width, size_t height,
				   hipMemcpyKind kind);

/* Deprecated: copies count bytes into an array, from (x, y) on. */
hipError_t hipMemcpyToArray(hipArray_t dst, size_t x, size_t y, const void *src, size_t count,
			    hipMemcpyKind kind);

/* Deprecated: copies count bytes out of an array, from (x, y) on. */
hipError_t hipMemcpyFromArray(void *dst, hipArray_const_t src, size_t x, size_t y, size_t count,
			      hipMemcpyKind kind);

/* Copies from the host into a 1D array. */
hipError_t hipMemcpyHtoA(hipArray_t dst, size_t dst_offset, const void *src, size_t count);

/* Queues a copy from the host into a 1D array. */
hipError_t hipMemcpyHtoAAsync(hipArray_t dst, size_t dst_offset, const void *src, size_t size,
			      hipStream_t stream);

/* Copies from a 1D array to the host. */
hipError_t hipMemcpyAtoH(void *dst, hipArray_t src, size_t src_offset, size_t count);

/* Queues a copy from a 1D array to the host. */
hipError_t hipMemcpyAtoHAsync(void *dst, hipArray_t src, size_t src_offset, size_t size,
			      hipStream_t stream);

/* Copies from device memory into a 1D array. */
hipError_t hipMemcpyDtoA(hipArray_t dst, size_t dst_offset, hipDeviceptr_t src, size_t size);

/* Copies from a 1D array to device memory. */
hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t src, size_t src_offset, size_t size);

/* Copies from one 1D array to another. */
hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dst_offset, hipArray_t src, size_t src_offset,
			 size_t size);

FEMUR_HIP_END

#endif
