/* Allocation in stream order, from pools that keep freed memory for reuse. */
#ifndef FEMUR_HIP_API_POOL_H
#define FEMUR_HIP_API_POOL_H

#include "error.h"

FEMUR_HIP_BEGIN

typedef enum hipMemAllocationType {
	hipMemAllocationTypeInvalid = 0,
	hipMemAllocationTypePinned = 1,
	hipMemAllocationTypeUncached = 0x40000000,
	hipMemAllocationTypeMax = 0x7fffffff,
} hipMemAllocationType;

/* The kinds of handle by which another process can reach memory. */
typedef enum hipMemAllocationHandleType {
	hipMemHandleTypeNone = 0,
	hipMemHandleTypePosixFileDescriptor = 1,
	hipMemHandleTypeWin32 = 2,
	hipMemHandleTypeWin32Kmt = 4,
} hipMemAllocationHandleType;

typedef enum hipMemAccessFlags {
	hipMemAccessFlagsProtNone = 0,
	hipMemAccessFlagsProtRead = 0x1,
	hipMemAccessFlagsProtReadWrite = 0x3,
} hipMemAccessFlags;

typedef struct hipMemAccessDesc {
	hipMemLocation location;
	hipMemAccessFlags flags;
} hipMemAccessDesc;

typedef struct hipMemPoolProps {
	hipMemAllocationType allocType;
	hipMemAllocationHandleType handleTypes;
	hipMemLocation location;
	void *win32SecurityAttributes;
	size_t maxSize;		    /* 0 for the default */
	unsigned char reserved[56]; /* must be zero */
} hipMemPoolProps;

/* The three reuse policies are of type int; the rest are uint64_t counts of bytes. */
typedef enum hipMemPoolAttr {
	hipMemPoolReuseFollowEventDependencies = 1,
	hipMemPoolReuseAllowOpportunistic = 2,
	hipMemPoolReuseAllowInternalDependencies = 3,
	hipMemPoolAttrReleaseThreshold = 4,
	hipMemPoolAttrReservedMemCurrent = 5,
	hipMemPoolAttrReservedMemHigh = 6,
	hipMemPoolAttrUsedMemCurrent = 7,
	hipMemPoolAttrUsedMemHigh = 8,
} hipMemPoolAttr;

typedef struct hipMemPoolPtrExportData {
	unsigned char reserved[64];
} hipMemPoolPtrExportData;

/* Allocates from the current pool of the stream's device, for work queued after this call. */
hipError_t hipMallocAsync(void **ptr, size_t size, hipStream_t stream);

/* As hipMallocAsync, from a given pool. */
hipError_t hipMallocFromPoolAsync(void **ptr, size_t size, hipMemPool_t pool, hipStream_t stream);

/* Frees memory once the stream's earlier work is done. */
hipError_t hipFreeAsync(void *ptr, hipStream_t stream);

/* Gives the pool that a device starts with. */
hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device);

/* Gives the current pool of a device. */
hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device);

/* Makes a pool of a device its current one. */
hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool);

/* Creates a pool. */
hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *props);

/* Destroys a pool other than a device's default one. */
hipError_t hipMemPoolDestroy(hipMemPool_t pool);

/* Releases unused memory, leaving the pool no smaller than keep. */
hipError_t hipMemPoolTrimTo(hipMemPool_t pool, size_t keep);

/* Gives an attribute of a pool. */
hipError_t hipMemPoolGetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);

/* Sets a policy or the release threshold, or resets a high-water mark to 0. */
hipError_t hipMemPoolSetAttribute(hipMemPool_t pool, hipMemPoolAttr attribute, void *value);

/* Tells what access a location has to a pool's memory. */
hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t pool,
			       hipMemLocation *location);

/* Sets what access some locations have to a pool's memory. */
hipError_t hipMemPoolSetAccess(hipMemPool_t pool, const hipMemAccessDesc *descs, size_t count);

/* Gives a handle by which another process can import a pool. */
hipError_t hipMemPoolExportToShareableHandle(void *os_handle, hipMemPool_t pool,
					     hipMemAllocationHandleType type, unsigned int flags);

/* Opens a pool that another process exported. */
hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *pool, void *os_handle,
					       hipMemAllocationHandleType type, unsigned int flags);

/* Describes an allocation for a process that has imported its pool. */
hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *data, void *ptr);

/* Maps an allocation that hipMemPoolExportPointer described. */
hipError_t hipMemPoolImportPointer(void **ptr, hipMemPool_t pool, hipMemPoolPtrExportData *data);

FEMUR_HIP_END

#endif
