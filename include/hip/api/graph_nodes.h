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

/* Adds a node of the type that params gives. */
hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
			   size_t num_deps, hipGraphNodeParams *params);

/* Sets the parameters of a node of any type. */
hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *params);

/* Sets the parameters of a node of any type in an executable graph. */
hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
				     hipGraphNodeParams *params);

/* Adds a node that does nothing but join edges. */
hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				size_t num_deps);

/* Adds a kernel launch. The argument values are copied now. */
hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				 size_t num_deps, const hipKernelNodeParams *params);

/* Gives the launch of a kernel node. The node owns the arguments. */
hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *params);

/* Sets the launch of a kernel node. */
hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *params);

/* Sets the launch of a kernel node in an executable graph. */
hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					   const hipKernelNodeParams *params);

/* Gives an attribute of a kernel node. */
hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
					  hipLaunchAttributeValue *value);

/* Sets an attribute of a kernel node. */
hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
					  const hipLaunchAttributeValue *value);

/* Gives dst the attributes of src. */
hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t src, hipGraphNode_t dst);

/* Adds a copy of a box. */
hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				 size_t num_deps, const hipMemcpy3DParms *params);

/* Gives the parameters of a copy node. */
hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *params);

/* Sets the parameters of a copy node. */
hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *params);

/* Sets the parameters of a copy node in an executable graph. */
hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					   hipMemcpy3DParms *params);

/* The driver's form of hipGraphAddMemcpyNode. */
hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *deps, size_t num_deps,
				    const HIP_MEMCPY3D *params, hipCtx_t ctx);

/* The driver's form of hipGraphMemcpyNodeGetParams. */
hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D *params);

/* The driver's form of hipGraphMemcpyNodeSetParams. */
hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D *params);

/* The driver's form of hipGraphExecMemcpyNodeSetParams. */
hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					      const HIP_MEMCPY3D *params, hipCtx_t ctx);

/* Adds a copy of count bytes. */
hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *deps, size_t num_deps, void *dst,
				   const void *src, size_t count, hipMemcpyKind kind);

/* Makes a copy node copy count bytes. */
hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *dst, const void *src,
					 size_t count, hipMemcpyKind kind);

/* Makes a copy node of an executable graph copy count bytes. */
hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void *dst,
					     const void *src, size_t count, hipMemcpyKind kind);

/* Adds a copy into a device variable. */
hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph,
					 const hipGraphNode_t *deps, size_t num_deps,
					 const void *symbol, const void *src, size_t count,
					 size_t offset, hipMemcpyKind kind);

/* Makes a copy node copy into a device variable. */
hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol,
					       const void *src, size_t count, size_t offset,
					       hipMemcpyKind kind);

/* Makes a copy node of an executable graph copy into a device variable. */
hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node,
						   const void *symbol, const void *src,
						   size_t count, size_t offset, hipMemcpyKind kind);

/* Adds a copy out of a device variable. */
hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph,
					   const hipGraphNode_t *deps, size_t num_deps, void *dst,
					   const void *symbol, size_t count, size_t offset,
					   hipMemcpyKind kind);

/* Makes a copy node copy out of a device variable. */
hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *dst, const void *symbol,
						 size_t count, size_t offset, hipMemcpyKind kind);

/* Makes a copy node of an executable graph copy out of a device variable. */
hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node,
						     void *dst, const void *symbol, size_t count,
						     size_t offset, hipMemcpyKind kind);

/* Adds a fill. */
hipError_t hipGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				 size_t num_deps, const hipMemsetParams *params);

/* Gives the parameters of a fill node. */
hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *params);

/* Sets the parameters of a fill node. */
hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams *params);

/* Sets the parameters of a fill node in an executable graph. */
hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					   const hipMemsetParams *params);

/* The driver's form of hipGraphAddMemsetNode. */
hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *deps, size_t num_deps,
				    const hipMemsetParams *params, hipCtx_t ctx);

/* The driver's form of hipGraphExecMemsetNodeSetParams. */
hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					      const hipMemsetParams *params, hipCtx_t ctx);

/* Adds a call of a host function, which must not call HIP. */
hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
			       size_t num_deps, const hipHostNodeParams *params);

/* Gives the function and data of a host node. */
hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *params);

/* Sets the function and data of a host node. */
hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *params);

/* Sets the function and data of a host node in an executable graph. */
hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					 const hipHostNodeParams *params);

/* Adds a node that runs a copy of another graph. */
hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *deps, size_t num_deps, hipGraph_t child);

/* Gives the graph inside a node, which the node still owns. */
hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *graph);

/* Gives a child in an executable graph the parameters of a graph of the same shape. */
hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					       hipGraph_t child);

/* Adds a record of an event. */
hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
				      const hipGraphNode_t *deps, size_t num_deps,
				      hipEvent_t event);

/* Gives the event that a node records. */
hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);

/* Sets the event that a node records. */
hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event);

/* Sets the event that a node of an executable graph records. */
hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
					       hipEvent_t event);

/* Adds a wait for an event. */
hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *deps, size_t num_deps, hipEvent_t event);

/* Gives the event that a node waits for. */
hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event);

/* Sets the event that a node waits for. */
hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event);

/* Sets the event that a node of an executable graph waits for. */
hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
					     hipEvent_t event);

/* Adds an allocation, and gives in params->dptr the address that it has in every run. */
hipError_t hipGraphAddMemAllocNode(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *deps, size_t num_deps,
				   hipMemAllocNodeParams *params);

/* Gives the parameters of an allocation node. */
hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams *params);

/* Adds a node that frees the memory of an allocation node. */
hipError_t hipGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				  const hipGraphNode_t *deps, size_t num_deps, void *ptr);

/* The driver's form of hipGraphAddMemFreeNode. */
hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *deps, size_t num_deps,
				     hipDeviceptr_t ptr);

/* Gives the address that a node frees. ptr points to a void *. */
hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void *ptr);

/* Adds a signal to imported semaphores. */
hipError_t
hipGraphAddExternalSemaphoresSignalNode(hipGraphNode_t *node, hipGraph_t graph,
					const hipGraphNode_t *deps, size_t num_deps,
					const hipExternalSemaphoreSignalNodeParams *params);

/* Gives the parameters of a signal node. */
hipError_t
hipGraphExternalSemaphoresSignalNodeGetParams(hipGraphNode_t node,
					      hipExternalSemaphoreSignalNodeParams *params);

/* Sets the parameters of a signal node. */
hipError_t
hipGraphExternalSemaphoresSignalNodeSetParams(hipGraphNode_t node,
					      const hipExternalSemaphoreSignalNodeParams *params);

/* Sets the parameters of a signal node in an executable graph. */
hipError_t hipGraphExecExternalSemaphoresSignalNodeSetParams(
	hipGraphExec_t exec, hipGraphNode_t node,
	const hipExternalSemaphoreSignalNodeParams *params);

/* Adds a wait for imported semaphores. */
hipError_t hipGraphAddExternalSemaphoresWaitNode(hipGraphNode_t *node, hipGraph_t graph,
						 const hipGraphNode_t *deps, size_t num_deps,
						 const hipExternalSemaphoreWaitNodeParams *params);

/* Gives the parameters of a semaphore wait node. */
hipError_t hipGraphExternalSemaphoresWaitNodeGetParams(hipGraphNode_t node,
						       hipExternalSemaphoreWaitNodeParams *params);

/* Sets the parameters of a semaphore wait node. */
hipError_t
hipGraphExternalSemaphoresWaitNodeSetParams(hipGraphNode_t node,
					    const hipExternalSemaphoreWaitNodeParams *params);

/* Sets the parameters of a semaphore wait node in an executable graph. */
hipError_t
hipGraphExecExternalSemaphoresWaitNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
						const hipExternalSemaphoreWaitNodeParams *params);

/* Adds a batch of waits and writes, as hipStreamBatchMemOp queues them. */
hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *deps, size_t num_deps,
				     const hipBatchMemOpNodeParams *params);

/* Gives the operations of a batch node. */
hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *params);

/* Sets the operations of a batch node. */
hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *params);

/* Sets the operations of a batch node in an executable graph. */
hipError_t hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					       const hipBatchMemOpNodeParams *params);

FEMUR_HIP_END

#endif
