/*
 * Virtual memory: the program reserves address ranges, creates physical memory, and maps one to the
 * other.
 */
#ifndef FEMUR_HIP_API_VIRTUAL_H
#define FEMUR_HIP_API_VIRTUAL_H

#include "array.h"
#include "pool.h"

FEMUR_HIP_BEGIN

typedef struct ihipMemGenericAllocationHandle *hipMemGenericAllocationHandle_t;

typedef struct hipMemAllocationProp {
	hipMemAllocationType type;
	union {
		hipMemAllocationHandleType requestedHandleType;
		hipMemAllocationHandleType requestedHandleTypes;
	};
	hipMemLocation location;
	void *win32HandleMetaData;
	struct {
		unsigned char compressionType;
		unsigned char gpuDirectRDMACapable;
		unsigned short usage;
	} allocFlags;
} hipMemAllocationProp;

typedef enum hipMemAllocationGranularity_flags {
	hipMemAllocationGranularityMinimum = 0,
	hipMemAllocationGranularityRecommended = 1,
} hipMemAllocationGranularity_flags;

typedef enum hipMemHandleType {
	hipMemHandleTypeGeneric = 0,
} hipMemHandleType;

typedef enum hipMemOperationType {
	hipMemOperationTypeMap = 1,
	hipMemOperationTypeUnmap = 2,
} hipMemOperationType;

typedef enum hipArraySparseSubresourceType {
	hipArraySparseSubresourceTypeSparseLevel = 0,
	hipArraySparseSubresourceTypeMiptail = 1,
} hipArraySparseSubresourceType;

/* One part of a sparse array to map or unmap. */
typedef struct hipArrayMapInfo {
	hipResourceType resourceType;
	union {
		hipMipmappedArray mipmap;
		hipArray_t array;
	} resource;
	hipArraySparseSubresourceType subresourceType;
	union {
		struct {
			unsigned int level;
			unsigned int layer;
			unsigned int offsetX;
			unsigned int offsetY;
			unsigned int offsetZ;
			unsigned int extentWidth;
			unsigned int extentHeight;
			unsigned int extentDepth;
		} sparseLevel;
		struct {
			unsigned int layer;
			unsigned long long offset;
			unsigned long long size;
		} miptail;
	} subresource;
	hipMemOperationType memOperationType;
	hipMemHandleType memHandleType;
	union {
		hipMemGenericAllocationHandle_t memHandle;
	} memHandle;
	unsigned long long offset;
	unsigned int deviceBitMask;
	unsigned int flags;
	unsigned int reserved[2];
} hipArrayMapInfo;

typedef enum hipMemRangeHandleType {
	hipMemRangeHandleTypeDmaBufFd = 1,
	hipMemRangeHandleTypeMax = 0x7fffffff,
} hipMemRangeHandleType;

typedef enum hipMemRangeFlags {
	hipMemRangeFlagDmaBufMappingTypePcie = 0x1,
	hipMemRangeFlagsMax = 0x7fffffff,
} hipMemRangeFlags;

FEMUR_HIP_END

#endif
