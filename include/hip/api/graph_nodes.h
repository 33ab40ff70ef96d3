/*
 * The kinds of graph node. A function that adds one places it after the nodes in deps. A
 * hipGraphExec function changes later launches of an executable graph and leaves its source graph
 * alone; it takes a node of that source graph.
 */
#ifndef FEMUR_HIP_API_GRAPH_NODES_H
#define FEMUR_HIP_API_GRAPH_NODES_H

#include "copy.h"
#include "graph.h"
#include "interop.h"
#include "pool.h"
#include "stream.h"

FEMUR_HIP_BEGIN

#define hipKernelNodeAttrID hipLaunchAttributeID
#define hipKernelNodeAttrValue hipLaunchAttributeValue
#define hipKernelNodeAttributeAccessPolicyWindow hipLaunchAttributeAccessPolicyWindow
#define hipKernelNodeAttributeCooperative hipLaunchAttributeCooperative
#define hipKernelNodeAttributePriority hipLaunchAttributePriority

typedef struct hipKernelNodeParams {
	dim3 blockDim;
	void **extra;
	void *func;
	dim3 gridDim;
	void **kernelParams;
	unsigned int sharedMemBytes;
} hipKernelNodeParams;

typedef struct hipMemcpyNodeParams {
	int flags;
	int reserved[3];
	hipMemcpy3DParms copyParams;
} hipMemcpyNodeParams;

typedef struct hipMemsetParams {
	void *dst;
	unsigned int elementSize; /* 1, 2 or 4 */
	size_t height;
	size_t pitch;
	unsigned int value;
	size_t width; /* in elements */
} hipMemsetParams;

typedef struct hipHostNodeParams {
	hipHostFn_t fn;
	void *userData;
} hipHostNodeParams;

typedef struct hipChildGraphNodeParams {
	hipGraph_t graph;
} hipChildGraphNodeParams;

typedef struct hipEventRecordNodeParams {
	hipEvent_t event;
} hipEventRecordNodeParams;

typedef struct hipEventWaitNodeParams {
	hipEvent_t event;
} hipEventWaitNodeParams;

typedef struct hipMemAllocNodeParams {
	hipMemPoolProps poolProps;
	const hipMemAccessDesc *accessDescs;
	size_t accessDescCount;
	size_t bytesize;
	void *dptr; /* set when the node is added */
} hipMemAllocNodeParams;

typedef struct hipMemFreeNodeParams {
	void *dptr;
} hipMemFreeNodeParams;

typedef struct hipExternalSemaphoreSignalNodeParams {
	hipExternalSemaphore_t *extSemArray;
	const hipExternalSemaphoreSignalParams *paramsArray;
	unsigned int numExtSems;
} hipExternalSemaphoreSignalNodeParams;

typedef struct hipExternalSemaphoreWaitNodeParams {
	hipExternalSemaphore_t *extSemArray;
	const hipExternalSemaphoreWaitParams *paramsArray;
	unsigned int numExtSems;
} hipExternalSemaphoreWaitNodeParams;

typedef struct hipBatchMemOpNodeParams {
	hipCtx_t ctx;
	unsigned int count;
	hipStreamBatchMemOpParams *paramArray;
	unsigned int flags;
} hipBatchMemOpNodeParams;

/* The parameters of a node of any type. What the type does not use must be zero. */
typedef struct hipGraphNodeParams {
	hipGraphNodeType type;
	int reserved0[3];
	union {
		long long reserved1[29];
		hipKernelNodeParams kernel;
		hipMemcpyNodeParams memcpy;
		hipMemsetParams memset;
		hipHostNodeParams host;
		hipChildGraphNodeParams graph;
		hipEventWaitNodeParams eventWait;
		hipEventRecordNodeParams eventRecord;
		hipExternalSemaphoreSignalNodeParams extSemSignal;
		hipExternalSemaphoreWaitNodeParams extSemWait;
		hipMemAllocNodeParams alloc;
		hipMemFreeNodeParams free;
	};
	long long reserved2;
} hipGraphNodeParams;

FEMUR_HIP_END

#endif
