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

/* Creates a stream on the current device. */
hipError_t hipStreamCreate(hipStream_t *stream);

/* As hipStreamCreate, with flags. */
hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags);

/* As hipStreamCreateWithFlags, with a priority that is clamped to the device's range. */
hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned int flags, int priority);

/* Creates a stream whose kernels run only on the compute units whose bits are set. */
hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask);

/* Destroys a stream. Work that is already queued still runs. */
hipError_t hipStreamDestroy(hipStream_t stream);

/* Returns hipSuccess if all the stream's work is done, and hipErrorNotReady if not. */
hipError_t hipStreamQuery(hipStream_t stream);

/* Waits for all the stream's work. */
hipError_t hipStreamSynchronize(hipStream_t stream);

/* Holds the stream's later work until the event's latest record is reached. */
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event,
			      unsigned int flags FEMUR_HIP_OR(0));

/* Queues a host call, which must not call HIP. The flags must be 0. */
hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *user_data,
				unsigned int flags);

/* As hipStreamAddCallback, for a function that takes only its data. */
hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *user_data);

/* Gives the flags of a stream. */
hipError_t hipStreamGetFlags(hipStream_t stream, unsigned int *flags);

/* Gives the priority of a stream. */
hipError_t hipStreamGetPriority(hipStream_t stream, int *priority);

/* Gives the device of a stream. */
hipError_t hipStreamGetDevice(hipStream_t stream, hipDevice_t *device);

/* Returns the device of a stream, or -1 for an invalid stream. */
int hipGetStreamDeviceId(hipStream_t stream);

/* Gives a number that identifies a stream within the process. */
hipError_t hipStreamGetId(hipStream_t stream, unsigned long long *id);

/* Gives the mask of the compute units that a stream may use. */
hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask);

/* Gives an attribute of a stream. */
hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
				 hipLaunchAttributeValue *value);

/* Sets an attribute of a stream. */
hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
				 const hipLaunchAttributeValue *value);

/* Gives dst the attributes of src. */
hipError_t hipStreamCopyAttributes(hipStream_t dst, hipStream_t src);

/* Holds the stream's later work until a 32-bit word meets the condition in flags. */
hipError_t hipStreamWaitValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned int flags,
				uint32_t mask FEMUR_HIP_OR(0xffffffff));

/* Holds the stream's later work until a 64-bit word meets the condition in flags. */
hipError_t hipStreamWaitValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned int flags,
				uint64_t mask FEMUR_HIP_OR(0xffffffffffffffff));

/* Queues a write of a 32-bit word. */
hipError_t hipStreamWriteValue32(hipStream_t stream, void *ptr, uint32_t value, unsigned int flags);

/* Queues a write of a 64-bit word. */
hipError_t hipStreamWriteValue64(hipStream_t stream, void *ptr, uint64_t value, unsigned int flags);

/* Queues several waits and writes, in order. */
hipError_t hipStreamBatchMemOp(hipStream_t stream, unsigned int count,
			       hipStreamBatchMemOpParams *ops, unsigned int flags);

FEMUR_HIP_END

#endif
