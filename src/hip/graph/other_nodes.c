/* Empty, host and event nodes, and the functions that take a node of any kind. */
#include "hip/graph/node_params.h"

static hipError_t set_empty_node(const struct hip_node_target *target)
{
	return hip_set_node_work(target, femur_node_work_create(FEMUR_NODE_EMPTY, 0));
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				size_t num_deps)
{
	return WITH_GPU(set_empty_node(ADD(node, graph, deps, num_deps)));
}

static hipError_t set_host_node(const struct hip_node_target *target,
				const hipHostNodeParams *params)
{
	if (!params || !params->fn)
		return hipErrorInvalidValue;

	const struct femur_operation operation = {
		.kind = FEMUR_OPERATION_HOST_FUNCTION,
		.call = { .function = params->fn, .data = params->userData },
	};

	return hip_set_node_operation(target, &operation);
}

DEFINE_NODE_SETTERS(hipGraphAddHostNode, hipGraphHostNodeSetParams, hipGraphExecHostNodeSetParams,
		    const hipHostNodeParams *, set_host_node)

static hipError_t get_host_node(const struct femur_node_work *work, hipHostNodeParams *params)
{
	if (!work || !params)
		return hipErrorInvalidValue;
	*params = (hipHostNodeParams){ work->operation.call.function, work->operation.call.data };
	return hipSuccess;
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *params)
{
	return WITH_GPU(
		LOCKED(get_host_node(hip_node_work(node, FEMUR_NODE_HOST_FUNCTION), params)));
}

static hipError_t set_event_node(const struct hip_node_target *target, hipEvent_t handle,
				 enum femur_node_kind kind)
{
	struct femur_event *event = femur_handles_find(&femur_events, handle);

	return event ? hip_set_node_work(target, femur_node_work_from_event(kind, event))
		     : hipErrorInvalidValue;
}

static hipError_t get_event(const struct femur_node_work *work, hipEvent_t *event)
{
	return work ? STORE_OUT(event, (hipEvent_t)work->event) : hipErrorInvalidValue;
}

DEFINE_NODE_SETTERS(hipGraphAddEventRecordNode, hipGraphEventRecordNodeSetEvent,
		    hipGraphExecEventRecordNodeSetEvent, hipEvent_t, set_event_node,
		    FEMUR_NODE_RECORD)

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event)
{
	return WITH_GPU(LOCKED(get_event(hip_node_work(node, FEMUR_NODE_RECORD), event)));
}

DEFINE_NODE_SETTERS(hipGraphAddEventWaitNode, hipGraphEventWaitNodeSetEvent,
		    hipGraphExecEventWaitNodeSetEvent, hipEvent_t, set_event_node, FEMUR_NODE_AWAIT)

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event)
{
	return WITH_GPU(LOCKED(get_event(hip_node_work(node, FEMUR_NODE_AWAIT), event)));
}

static hipError_t set_any_node(const struct hip_node_target *target, hipGraphNodeParams *params)
{
	const bool adds = target->kind == HIP_NEW_NODE;

	switch (params ? params->type : hipGraphNodeTypeCount) {
	case hipGraphNodeTypeKernel:
		return hip_set_kernel_node(target, &params->kernel);
	case hipGraphNodeTypeMemcpy:
		return hip_set_copy_node(target, &params->memcpy.copyParams);
	case hipGraphNodeTypeMemset:
		return hip_set_fill_node(target, &params->memset);
	case hipGraphNodeTypeHost:
		return set_host_node(target, &params->host);
	case hipGraphNodeTypeGraph:
		return hip_set_child_node(target, params->graph.graph);
	case hipGraphNodeTypeEmpty:
		return set_empty_node(target);
	case hipGraphNodeTypeWaitEvent:
		return set_event_node(target, params->eventWait.event, FEMUR_NODE_AWAIT);
	case hipGraphNodeTypeEventRecord:
		return set_event_node(target, params->eventRecord.event, FEMUR_NODE_RECORD);
	case hipGraphNodeTypeMemAlloc:
		return adds ? hip_add_allocation_node(target, &params->alloc)
			    : hipErrorNotSupported;
	case hipGraphNodeTypeMemFree:
		return adds ? hip_add_free_node(target, params->free.dptr) : hipErrorNotSupported;
	case hipGraphNodeTypeExtSemaphoreSignal:
	case hipGraphNodeTypeExtSemaphoreWait:
		return hipErrorNotSupported;
	default:
		return hipErrorInvalidValue;
	}
}

DEFINE_NODE_SETTERS(hipGraphAddNode, hipGraphNodeSetParams, hipGraphExecNodeSetParams,
		    hipGraphNodeParams *, set_any_node)
