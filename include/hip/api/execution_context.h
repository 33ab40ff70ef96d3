/* Execution contexts, and the shares of a device's compute units that they run on. */
#ifndef FEMUR_HIP_API_EXECUTION_CONTEXT_H
#define FEMUR_HIP_API_EXECUTION_CONTEXT_H

#include "base.h"

FEMUR_HIP_BEGIN

typedef struct ihipExecutionCtx_t *hipExecutionCtx_t;
typedef struct ihipDevResourceDesc_t *hipDevResourceDesc_t;

/* An "SM" is a compute unit. No function gives or takes a resource of another type. */
typedef enum hipDevResourceType {
	hipDevResourceTypeInvalid = 0,
	hipDevResourceTypeSm = 1,
	hipDevResourceTypeWorkqueueConfig = 1000,
	hipDevResourceTypeWorkqueue = 10000,
} hipDevResourceType;

typedef enum hipDevSmResourceGroup_flags {
	hipDevSmResourceGroupDefault = 0,
	hipDevSmResourceGroupBackfill =
		0x1, /* The size need be no multiple of coscheduledSmCount. */
} hipDevSmResourceGroup_flags;

typedef enum hipDevSmResourceSplitByCount_flags {
	hipDevSmResourceSplitIgnoreSmCoscheduling = 0x1,
	hipDevSmResourceSplitMaxPotentialClusterSize = 0x2,
} hipDevSmResourceSplitByCount_flags;

typedef enum hipDevWorkqueueConfigScope {
	hipDevWorkqueueConfigScopeDeviceCtx = 0,
	hipDevWorkqueueConfigScopeGreenCtxBalanced = 1,
} hipDevWorkqueueConfigScope;

#define HIP_RESOURCE_ABI_BYTES 40

typedef struct hipDevSmResource {
	unsigned int smCount;
	unsigned int minSmPartitionSize;
	unsigned int smCoscheduledAlignment;
	unsigned int flags;
} hipDevSmResource;

typedef struct hipDevWorkqueueConfigResource {
	int device;
	unsigned int wqConcurrencyLimit;
	hipDevWorkqueueConfigScope sharingScope;
} hipDevWorkqueueConfigResource;

typedef struct hipDevWorkqueueResource {
	unsigned char reserved[HIP_RESOURCE_ABI_BYTES];
} hipDevWorkqueueResource;

typedef struct hipDevResource_st {
	hipDevResourceType type;
	unsigned char _internal_padding[92]; /* The runtime notes here which units these are. */
	union {
		hipDevSmResource sm;
		hipDevWorkqueueConfigResource wqConfig;
		hipDevWorkqueueResource wq;
		unsigned char _oversize[HIP_RESOURCE_ABI_BYTES];
	};
	struct hipDevResource_st *nextResource;
} hipDevResource;

/* hipDevSmResourceSplit replaces each count of 0 by the one that it chose. */
typedef struct hipDevSmResourceGroupParams_st {
	unsigned int smCount;
	unsigned int coscheduledSmCount;
	unsigned int preferredCoscheduledSmCount;
	unsigned int flags; /* of hipDevSmResourceGroup_flags */
	unsigned int reserved[12];
} hipDevSmResourceGroupParams;

FEMUR_HIP_END

#endif
