/*
 * Graphs: work and its order, captured or built once and launched many times. A function that lists
 * nodes reads the list's capacity from *count and stores the number of nodes there. If the list is
 * null, it only counts.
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

/*
 * During a capture, some calls such as hipMalloc are forbidden: on every thread, on the capturing
 * thread, or on none.
 */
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

FEMUR_HIP_END

#endif
