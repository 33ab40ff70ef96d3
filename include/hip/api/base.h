/* The handles, and the small types that several families share. */
#ifndef FEMUR_HIP_API_BASE_H
#define FEMUR_HIP_API_BASE_H

#ifdef __HIP__
#error "Femur's HIP headers are for host code only: compile device code with AMD's headers"
#endif

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* BEGIN and END give C linkage and default visibility; OR is a default argument in C++. */
#ifdef __cplusplus
#define FEMUR_HIP_BEGIN \
	_Pragma("GCC visibility push(default)") extern "C" \
	{
#define FEMUR_HIP_END \
	} \
	_Pragma("GCC visibility pop")
#define FEMUR_HIP_OR(value) = value
#else
#define FEMUR_HIP_BEGIN _Pragma("GCC visibility push(default)")
#define FEMUR_HIP_END _Pragma("GCC visibility pop")
#define FEMUR_HIP_OR(value)
#endif

FEMUR_HIP_BEGIN

typedef int hipDevice_t;
typedef void *hipDeviceptr_t;
typedef struct ihipCtx_t *hipCtx_t;
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct ihipMemPoolHandle_t *hipMemPool_t;
typedef struct hipArray *hipArray_t;
typedef const struct hipArray *hipArray_const_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct hipGraphExec *hipGraphExec_t;

typedef void (*hipHostFn_t)(void *user_data);

/* The size of a grid in blocks, or of a block in threads. */
typedef struct dim3 {
	uint32_t x;
	uint32_t y;
	uint32_t z;
#ifdef __cplusplus
	constexpr dim3(uint32_t nx = 1, uint32_t ny = 1, uint32_t nz = 1) : x(nx), y(ny), z(nz)
	{
	}
#endif
} dim3;

/* The width counts elements where an array is involved, and bytes otherwise. */
typedef struct hipExtent {
	size_t width;
	size_t height;
	size_t depth;
} hipExtent;

/* As in hipExtent, x counts elements in an array and bytes in linear memory. */
typedef struct hipPos {
	size_t x;
	size_t y;
	size_t z;
} hipPos;

/* Linear memory seen as rows and slices. */
typedef struct hipPitchedPtr {
	void *ptr;
	size_t pitch; /* from one row to the next */
	size_t xsize; /* the used part of a row */
	size_t ysize; /* rows in a slice */
} hipPitchedPtr;

/* Builds a hipExtent. */
static inline hipExtent make_hipExtent(size_t width, size_t height, size_t depth)
{
	hipExtent extent = { width, height, depth };

	return extent;
}

/* Builds a hipPos. */
static inline hipPos make_hipPos(size_t x, size_t y, size_t z)
{
	hipPos pos = { x, y, z };

	return pos;
}

/* Builds a hipPitchedPtr. */
static inline hipPitchedPtr make_hipPitchedPtr(void *ptr, size_t pitch, size_t xsize, size_t ysize)
{
	hipPitchedPtr pitched = { ptr, pitch, xsize, ysize };

	return pitched;
}

typedef enum hipMemLocationType {
	hipMemLocationTypeInvalid = 0,
	hipMemLocationTypeNone = 0,
	hipMemLocationTypeDevice = 1,
	hipMemLocationTypeHost = 2,
	hipMemLocationTypeHostNuma = 3,
	hipMemLocationTypeHostNumaCurrent = 4,
} hipMemLocationType;

typedef struct hipMemLocation {
	hipMemLocationType type;
	int id; /* a device or a NUMA node, as the type says */
} hipMemLocation;

typedef enum hipChannelFormatKind {
	hipChannelFormatKindSigned = 0,
	hipChannelFormatKindUnsigned = 1,
	hipChannelFormatKindFloat = 2,
	hipChannelFormatKindNone = 3,
} hipChannelFormatKind;

/* An element of an array or texture: the bits in each channel, and what they encode. */
typedef struct hipChannelFormatDesc {
	int x;
	int y;
	int z;
	int w;
	hipChannelFormatKind f;
} hipChannelFormatDesc;

/* How to split on-chip memory between cache and shared memory. AMD GPUs have no such choice. */
typedef enum hipFuncCache_t {
	hipFuncCachePreferNone = 0,
	hipFuncCachePreferShared = 1,
	hipFuncCachePreferL1 = 2,
	hipFuncCachePreferEqual = 3,
} hipFuncCache_t;

/* The width of a bank of shared memory. AMD GPUs have no such choice. */
typedef enum hipSharedMemConfig {
	hipSharedMemBankSizeDefault = 0,
	hipSharedMemBankSizeFourByte = 1,
	hipSharedMemBankSizeEightByte = 2,
} hipSharedMemConfig;

FEMUR_HIP_END

#endif
