/* Streams: queues of work that runs in order. */
#ifndef FEMUR_HIP_API_STREAM_H
#define FEMUR_HIP_API_STREAM_H

#include "error.h"

FEMUR_HIP_BEGIN

/* The default stream of the process, and that of the calling thread. */
#define hipStreamLegacy ((hipStream_t)1)
#define hipStreamPerThread ((hipStream_t)2)

/* Flags of a stream. */
#define hipStreamDefault 0x0
#define hipStreamNonBlocking 0x1 /* not ordered with the null stream */

/* What hipStreamWaitValue32 and hipStreamWaitValue64 wait for; word is *ptr & mask. */
#define hipStreamWaitValueGte 0x0 /* word >= value */
#define hipStreamWaitValueEq 0x1  /* word == value */
#define hipStreamWaitValueAnd 0x2 /* word & value */
#define hipStreamWaitValueNor 0x3 /* a bit of the mask is clear in both */

typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *user_data);

typedef enum hipAccessProperty {
	hipAccessPropertyNormal = 0,
	hipAccessPropertyStreaming = 1,
	hipAccessPropertyPersisting = 2,
} hipAccessProperty;

/* A hint on how to cache a range of memory. */
typedef struct hipAccessPolicyWindow {
	void *base_ptr;
	hipAccessProperty hitProp;
	float hitRatio;
	hipAccessProperty missProp;
	size_t num_bytes;
} hipAccessPolicyWindow;

/* How a host thread waits for a stream. */
typedef enum hipSynchronizationPolicy {
	hipSyncPolicyAuto = 1,
	hipSyncPolicySpin = 2,
	hipSyncPolicyYield = 3,
	hipSyncPolicyBlockingSync = 4,
} hipSynchronizationPolicy;

typedef enum hipLaunchMemSyncDomain {
	hipLaunchMemSyncDomainDefault = 0,
	hipLaunchMemSyncDomainRemote = 1,
} hipLaunchMemSyncDomain;

typedef struct hipLaunchMemSyncDomainMap {
	unsigned char default_;
	unsigned char remote;
} hipLaunchMemSyncDomainMap;

/* Streams, launches and kernel nodes share one set of attributes. */
typedef enum hipLaunchAttributeID {
	hipLaunchAttributeAccessPolicyWindow = 1,
	hipLaunchAttributeCooperative = 2,
	hipLaunchAttributeSynchronizationPolicy = 3,
	hipLaunchAttributePriority = 8,
	hipLaunchAttributeMemSyncDomainMap = 9,
	hipLaunchAttributeMemSyncDomain = 10,
	hipLaunchAttributeMax = 11,
} hipLaunchAttributeID;

typedef union hipLaunchAttributeValue {
	char pad[64];
	hipAccessPolicyWindow accessPolicyWindow;
	int cooperative;
	int priority;
	hipSynchronizationPolicy syncPolicy;
	hipLaunchMemSyncDomainMap memSyncDomainMap;
	hipLaunchMemSyncDomain memSyncDomain;
} hipLaunchAttributeValue;

#define hipStreamAttrID hipLaunchAttributeID
#define hipStreamAttrValue hipLaunchAttributeValue
#define hipStreamAttributeAccessPolicyWindow hipLaunchAttributeAccessPolicyWindow
#define hipStreamAttributeSynchronizationPolicy hipLaunchAttributeSynchronizationPolicy
#define hipStreamAttributePriority hipLaunchAttributePriority
#define hipStreamAttributeMemSyncDomainMap hipLaunchAttributeMemSyncDomainMap
#define hipStreamAttributeMemSyncDomain hipLaunchAttributeMemSyncDomain

typedef enum hipStreamBatchMemOpType {
	hipStreamMemOpWaitValue32 = 1,
	hipStreamMemOpWriteValue32 = 2,
	hipStreamMemOpWaitValue64 = 4,
	hipStreamMemOpWriteValue64 = 5,
	hipStreamMemOpBarrier = 6,
	hipStreamMemOpFlushRemoteWrites = 3,
} hipStreamBatchMemOpType;

/* One operation of a batch. Every member starts with the operation's type. */
typedef union hipStreamBatchMemOpParams_union {
	hipStreamBatchMemOpType operation;
	struct hipStreamMemOpWaitValueParams_t {
		hipStreamBatchMemOpType operation;
		hipDeviceptr_t address;
		union {
			uint32_t value;
			uint64_t value64;
		};
		unsigned int flags;
		hipDeviceptr_t alias;
	} waitValue;
	struct hipStreamMemOpWriteValueParams_t {
		hipStreamBatchMemOpType operation;
		hipDeviceptr_t address;
		union {
			uint32_t value;
			uint64_t value64;
		};
		unsigned int flags;
		hipDeviceptr_t alias;
	} writeValue;
	struct hipStreamMemOpFlushRemoteWritesParams_t {
		hipStreamBatchMemOpType operation;
		unsigned int flags;
	} flushRemoteWrites;
	struct hipStreamMemOpMemoryBarrierParams_t {
		hipStreamBatchMemOpType operation;
		unsigned int flags;
	} memoryBarrier;
	uint64_t pad[6];
} hipStreamBatchMemOpParams;

FEMUR_HIP_END

#endif
