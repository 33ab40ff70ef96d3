/*
 * Graphs: work and its order, captured or built once and launched many times. A function that lists
 * nodes takes the room in *count and leaves the number there; given a null list, it only counts.
 */
#ifndef FEMUR_HIP_API_GRAPH_H
#define FEMUR_HIP_API_GRAPH_H

#include "error.h"

FEMUR_HIP_BEGIN

typedef struct hipUserObject *hipUserObject_t;

typedef enum hipGraphNodeType {
	hipGraphNodeTypeKernel = 0,
	hipGraphNodeTypeMemcpy = 1,
	hipGraphNodeTypeMemset = 2,
	hipGraphNodeTypeHost = 3,
	hipGraphNodeTypeGraph = 4,
	hipGraphNodeTypeEmpty = 5,
	hipGraphNodeTypeWaitEvent = 6,
	hipGraphNodeTypeEventRecord = 7,
	hipGraphNodeTypeExtSemaphoreSignal = 8,
	hipGraphNodeTypeExtSemaphoreWait = 9,
	hipGraphNodeTypeMemAlloc = 10,
	hipGraphNodeTypeMemFree = 11,
	hipGraphNodeTypeMemcpyFromSymbol = 12,
	hipGraphNodeTypeMemcpyToSymbol = 13,
	hipGraphNodeTypeBatchMemOp = 14,
	hipGraphNodeTypeCount = 15,
} hipGraphNodeType;

/* The points of a kernel node at which an edge can start. */
#define hipGraphKernelNodePortDefault 0
#define hipGraphKernelNodePortProgrammatic 1
#define hipGraphKernelNodePortLaunchCompletion 2

typedef enum hipGraphDependencyType {
	hipGraphDependencyTypeDefault = 0,
	hipGraphDependencyTypeProgrammatic = 1,
} hipGraphDependencyType;

/* All zero is an ordinary edge. */
typedef struct hipGraphEdgeData {
	unsigned char from_port;
	unsigned char reserved[5];
	unsigned char to_port;
	unsigned char type; /* a hipGraphDependencyType */
} hipGraphEdgeData;

/* Whose unsafe calls a capture forbids: every thread's, its own thread's, or nobody's. */
typedef enum hipStreamCaptureMode {
	hipStreamCaptureModeGlobal = 0,
	hipStreamCaptureModeThreadLocal = 1,
	hipStreamCaptureModeRelaxed = 2,
} hipStreamCaptureMode;

typedef enum hipStreamCaptureStatus {
	hipStreamCaptureStatusNone = 0,
	hipStreamCaptureStatusActive = 1,
	hipStreamCaptureStatusInvalidated = 2,
} hipStreamCaptureStatus;

typedef enum hipStreamUpdateCaptureDependenciesFlags {
	hipStreamAddCaptureDependencies = 0,
	hipStreamSetCaptureDependencies = 0x1,
} hipStreamUpdateCaptureDependenciesFlags;

typedef enum hipGraphInstantiateFlags {
	hipGraphInstantiateFlagAutoFreeOnLaunch = 0x1,
	hipGraphInstantiateFlagUpload = 0x2,
	hipGraphInstantiateFlagDeviceLaunch = 0x4,
	hipGraphInstantiateFlagUseNodePriority = 0x8,
} hipGraphInstantiateFlags;

typedef enum hipGraphInstantiateResult {
	hipGraphInstantiateSuccess = 0,
	hipGraphInstantiateError = 1,
	hipGraphInstantiateInvalidStructure = 2,
	hipGraphInstantiateNodeOperationNotSupported = 3,
	hipGraphInstantiateMultipleDevicesNotSupported = 4,
} hipGraphInstantiateResult;

typedef struct hipGraphInstantiateParams {
	hipGraphNode_t errNode_out;
	unsigned long long flags;
	hipGraphInstantiateResult result_out;
	hipStream_t uploadStream;
} hipGraphInstantiateParams;

typedef enum hipGraphExecUpdateResult {
	hipGraphExecUpdateSuccess = 0,
	hipGraphExecUpdateError = 1,
	hipGraphExecUpdateErrorTopologyChanged = 2,
	hipGraphExecUpdateErrorNodeTypeChanged = 3,
	hipGraphExecUpdateErrorFunctionChanged = 4,
	hipGraphExecUpdateErrorParametersChanged = 5,
	hipGraphExecUpdateErrorNotSupported = 6,
	hipGraphExecUpdateErrorUnsupportedFunctionChange = 7,
} hipGraphExecUpdateResult;

enum hipGraphDebugDotFlags {
	hipGraphDebugDotFlagsVerbose = 0x1,
	hipGraphDebugDotFlagsKernelNodeParams = 0x4,
	hipGraphDebugDotFlagsMemcpyNodeParams = 0x8,
	hipGraphDebugDotFlagsMemsetNodeParams = 0x10,
	hipGraphDebugDotFlagsHostNodeParams = 0x20,
	hipGraphDebugDotFlagsEventNodeParams = 0x40,
	hipGraphDebugDotFlagsExtSemasSignalNodeParams = 0x80,
	hipGraphDebugDotFlagsExtSemasWaitNodeParams = 0x100,
	hipGraphDebugDotFlagsKernelNodeAttributes = 0x200,
	hipGraphDebugDotFlagsHandles = 0x400,
};

/* Each is a 64-bit count of bytes. */
typedef enum hipGraphMemAttributeType {
	hipGraphMemAttrUsedMemCurrent = 0,
	hipGraphMemAttrUsedMemHigh = 1,
	hipGraphMemAttrReservedMemCurrent = 2,
	hipGraphMemAttrReservedMemHigh = 3,
} hipGraphMemAttributeType;

typedef enum hipUserObjectFlags {
	hipUserObjectNoDestructorSync = 0x1,
} hipUserObjectFlags;

typedef enum hipUserObjectRetainFlags {
	hipGraphUserObjectMove = 0x1, /* the graph takes over the caller's references */
} hipUserObjectRetainFlags;

/* Makes a stream record its work into a new graph, and not run it. */
hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode);

/* As hipStreamBeginCapture, into an existing graph and after the nodes in deps. */
hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
					const hipGraphNode_t *deps, const hipGraphEdgeData *edges,
					size_t num_deps, hipStreamCaptureMode mode);

/* Ends a capture on the stream that began it, and gives the graph. */
hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t *graph);

/* Gives the capture status of a stream. */
hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus *status);

/* Gives the capture status of a stream, and the number that identifies the capture. */
hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus *status,
				   unsigned long long *id);

/* As hipStreamGetCaptureInfo, with the graph and the nodes that the next one will follow. */
hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus *status,
				      unsigned long long *id FEMUR_HIP_OR(0),
				      hipGraph_t *graph FEMUR_HIP_OR(0),
				      const hipGraphNode_t **deps FEMUR_HIP_OR(0),
				      size_t *num_deps FEMUR_HIP_OR(0));

/* Extends or replaces the set of nodes that the next captured one will follow. */
hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t *deps,
					      size_t num_deps, unsigned int flags FEMUR_HIP_OR(0));

/* Swaps this thread's capture mode with *mode. */
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode);

/* Creates an empty graph. The flags must be 0. */
hipError_t hipGraphCreate(hipGraph_t *graph, unsigned int flags);

/* Copies a graph. */
hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph);

/* Destroys a graph and its nodes. Executable graphs made from it live on. */
hipError_t hipGraphDestroy(hipGraph_t graph);

/* Removes a node and its edges from its graph. */
hipError_t hipGraphDestroyNode(hipGraphNode_t node);

/* Adds an edge from each from[i] to to[i]. */
hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from,
				   const hipGraphNode_t *to, size_t count);

/* Removes the edge from each from[i] to to[i]. */
hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from,
				      const hipGraphNode_t *to, size_t count);

/* Lists the nodes of a graph. */
hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);

/* Lists the nodes that depend on no other. */
hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count);

/* Lists the edges of a graph, as pairs of from[i] and to[i]. */
hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to,
			    size_t *count);

/* Lists the nodes that have an edge to this one. */
hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *deps, size_t *count);

/* Lists the nodes that have an edge from this one. */
hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count);

/* Gives the type of a node. */
hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type);

/* Finds the copy of a node in a clone of its graph. */
hipError_t hipGraphNodeFindInClone(hipGraphNode_t *node, hipGraphNode_t original, hipGraph_t clone);

/* Writes a graph to a file in Graphviz's language. The flags are hipGraphDebugDotFlags. */
hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char *path, unsigned int flags);

/* Makes an executable graph from a graph as it is now. error_node and log may be null. */
hipError_t hipGraphInstantiate(hipGraphExec_t *exec, hipGraph_t graph, hipGraphNode_t *error_node,
			       char *log, size_t log_size);

/* Makes an executable graph, with hipGraphInstantiateFlags. */
hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t *exec, hipGraph_t graph,
					unsigned long long flags);

/* Makes an executable graph, and can upload it in the same call. */
hipError_t hipGraphInstantiateWithParams(hipGraphExec_t *exec, hipGraph_t graph,
					 hipGraphInstantiateParams *params);

/* Prepares an executable graph on the device, without running it. */
hipError_t hipGraphUpload(hipGraphExec_t exec, hipStream_t stream);

/* Queues one run of an executable graph. */
hipError_t hipGraphLaunch(hipGraphExec_t exec, hipStream_t stream);

/* Gives an executable graph the parameters of a graph of the same shape. */
hipError_t hipGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t *error_node,
			      hipGraphExecUpdateResult *result);

/* Gives the flags with which an executable graph was made. */
hipError_t hipGraphExecGetFlags(hipGraphExec_t exec, unsigned long long *flags);

/* Destroys an executable graph. Runs that are already queued still finish. */
hipError_t hipGraphExecDestroy(hipGraphExec_t exec);

/* Tells whether a node of an executable graph is enabled. */
hipError_t hipGraphNodeGetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned int *enabled);

/* Switches a kernel, copy or fill node on or off. Off, it acts as an empty node. */
hipError_t hipGraphNodeSetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned int enabled);

/* Tells how much of a device's memory allocation nodes use or reserve. */
hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
					 void *value);

/* Resets a high-water mark of graph memory. The value must be 0. */
hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute,
					 void *value);

/* Releases the memory that a device keeps for graphs and that is not in use. */
hipError_t hipDeviceGraphMemTrim(int device);

/* Creates an object with count references, which calls destroy(ptr) when the last is gone. */
hipError_t hipUserObjectCreate(hipUserObject_t *object, void *ptr, hipHostFn_t destroy,
			       unsigned int count, unsigned int flags);

/* Takes references to a user object. */
hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned int count FEMUR_HIP_OR(1));

/* Drops references to a user object. */
hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned int count FEMUR_HIP_OR(1));

/* Makes a graph hold references to a user object. */
hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object,
				    unsigned int count FEMUR_HIP_OR(1),
				    unsigned int flags FEMUR_HIP_OR(0));

/* Drops references that a graph holds to a user object. */
hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object,
				     unsigned int count FEMUR_HIP_OR(1));

FEMUR_HIP_END

#endif
