/* Address ranges and physical memory, obtained apart and mapped by the program. */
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

/* Gives the unit of which sizes and addresses must be multiples here. */
hipError_t hipMemGetAllocationGranularity(size_t *granularity, const hipMemAllocationProp *props,
					  hipMemAllocationGranularity_flags option);

/* Reserves addresses with no memory behind them, at addr if that can be had. */
hipError_t hipMemAddressReserve(void **ptr, size_t size, size_t alignment, void *addr,
				unsigned long long flags);

/* Gives back a whole reservation. */
hipError_t hipMemAddressFree(void *ptr, size_t size);

/* Allocates physical memory that has no address yet. */
hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size,
			const hipMemAllocationProp *props, unsigned long long flags);

/* Drops a reference to physical memory, which is freed once unreferenced and unmapped. */
hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle);

/* Takes a reference to the physical memory that is mapped at an address. */
hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle, void *addr);

/* Gives the properties with which physical memory was created. */
hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *props,
						   hipMemGenericAllocationHandle_t handle);

/* Maps physical memory at reserved addresses. Access takes hipMemSetAccess too. */
hipError_t hipMemMap(void *ptr, size_t size, size_t offset, hipMemGenericAllocationHandle_t handle,
		     unsigned long long flags);

/* Unmaps a range, which stays reserved. */
hipError_t hipMemUnmap(void *ptr, size_t size);

/* Sets what access some locations have to a mapped range. */
hipError_t hipMemSetAccess(void *ptr, size_t size, const hipMemAccessDesc *desc, size_t count);

/* Gives the hipMemAccessFlags that a location has for an address. */
hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *ptr);

/* Queues changes to the mappings of sparse arrays. */
hipError_t hipMemMapArrayAsync(hipArrayMapInfo *maps, unsigned int count, hipStream_t stream);

/* Gives a handle by which another process can import physical memory. */
hipError_t hipMemExportToShareableHandle(void *os_handle, hipMemGenericAllocationHandle_t handle,
					 hipMemAllocationHandleType type, unsigned long long flags);

/* Opens physical memory that another process exported. */
hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *handle, void *os_handle,
					   hipMemAllocationHandleType type);

/* Exports a range of device memory as a dma-buf file descriptor. */
hipError_t hipMemGetHandleForAddressRange(void *handle, hipDeviceptr_t ptr, size_t size,
					  hipMemRangeHandleType type, unsigned long long flags);

FEMUR_HIP_END

#endif
