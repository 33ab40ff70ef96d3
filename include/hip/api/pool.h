/* Allocation in stream order, from pools that keep freed memory for reuse. */
#ifndef FEMUR_HIP_API_POOL_H
#define FEMUR_HIP_API_POOL_H

#include "error.h"

FEMUR_HIP_BEGIN

typedef enum hipMemAllocationType {
	hipMemAllocationTypeInvalid = 0,
	hipMemAllocationTypePinned = 1,
	hipMemAllocationTypeManaged = 2,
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

FEMUR_HIP_END

#endif
