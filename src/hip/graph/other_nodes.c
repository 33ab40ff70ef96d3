/* Empty, host and event nodes, and the functions that take a node of any kind. */
#include "hip/graph/put.h"

static hipError_t put_nothing(const struct hip_target *target)
{
	return hip_place(target, femur_node_work_create(FEMUR_NODE_EMPTY, 0));
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				size_t num_deps)
{
	return WITH_GPU(put_nothing(ADD(node, graph, deps, num_deps)));
}

static hipError_t put_call(const struct hip_target *target, const hipHostNodeParams *params)
{
	if (!params || !params->fn)
		return hipErrorInvalidValue;

	const struct femur_operation operation = {
		.kind = FEMUR_OPERATION_HOST_FUNCTION,
		.call = { .function = params->fn, .data = params->userData },
	};

	return hip_place_operation(target, &operation);
}

hipError_t hipGraphAddHostNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
			       size_t num_deps, const hipHostNodeParams *params)
{
	return WITH_GPU(put_call(ADD(node, graph, deps, num_deps), params));
}

hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams *params)
{
	return WITH_GPU(put_call(SET(node), params));
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					 const hipHostNodeParams *params)
{
	return WITH_GPU(put_call(SET_EXEC(exec, node), params));
}

static hipError_t get_call(const struct femur_node_work *work, hipHostNodeParams *params)
{
	if (!work || !params)
		return hipErrorInvalidValue;
	*params = (hipHostNodeParams){ work->operation.call.function, work->operation.call.data };
	return hipSuccess;
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *params)
{
	return WITH_GPU(LOCKED(get_call(hip_node_work(node, FEMUR_NODE_HOST_FUNCTION), params)));
}

static hipError_t put_event(const struct hip_target *target, enum femur_node_kind kind,
			    hipEvent_t handle)
{
	struct femur_event *event = femur_handles_find(&femur_events, handle);

	return event ? hip_place(target, femur_node_work_from_event(kind, event))
		     : hipErrorInvalidValue;
}

static hipError_t get_event(const struct femur_node_work *work, hipEvent_t *event)
{
	return work ? STORE_OUT(event, (hipEvent_t)work->event) : hipErrorInvalidValue;
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
				      const hipGraphNode_t *deps, size_t num_deps, hipEvent_t event)
{
	return WITH_GPU(put_event(ADD(node, graph, deps, num_deps), FEMUR_NODE_RECORD, event));
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event)
{
	return WITH_GPU(put_event(SET(node), FEMUR_NODE_RECORD, event));
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
					       hipEvent_t event)
{
	return WITH_GPU(put_event(SET_EXEC(exec, node), FEMUR_NODE_RECORD, event));
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event)
{
	return WITH_GPU(LOCKED(get_event(hip_node_work(node, FEMUR_NODE_RECORD), event)));
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *deps, size_t num_deps, hipEvent_t event)
{
	return WITH_GPU(put_event(ADD(node, graph, deps, num_deps), FEMUR_NODE_AWAIT, event));
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event)
{
	return WITH_GPU(put_event(SET(node), FEMUR_NODE_AWAIT, event));
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
					     hipEvent_t event)
{
	return WITH_GPU(put_event(SET_EXEC(exec, node), FEMUR_NODE_AWAIT, event));
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event)
{
	return WITH_GPU(LOCKED(get_event(hip_node_work(node, FEMUR_NODE_AWAIT), event)));
}

static hipError_t put_any(const struct hip_target *target, hipGraphNodeParams *params)
{
	const bool adds = target->kind == HIP_NEW_NODE;

	switch (params ? params->type : hipGraphNodeTypeCount) {
	case hipGraphNodeTypeKernel:
		return hip_put_kernel(target, &params->kernel);
	case hipGraphNodeTypeMemcpy:
		return hip_put_copy(target, &params->memcpy.copyParams);
	case hipGraphNodeTypeMemset:
		return hip_put_fill(target, &params->memset);
	case hipGraphNodeTypeHost:
		return put_call(target, &params->host);
	case hipGraphNodeTypeGraph:
		return hip_put_child(target, params->graph.graph);
	case hipGraphNodeTypeEmpty:
		return put_nothing(target);
	case hipGraphNodeTypeWaitEvent:
		return put_event(target, FEMUR_NODE_AWAIT, params->eventWait.event);
	case hipGraphNodeTypeEventRecord:
		return put_event(target, FEMUR_NODE_RECORD, params->eventRecord.event);
	case hipGraphNodeTypeMemAlloc:
		return adds ? hip_put_allocation(target, &params->alloc) : hipErrorNotSupported;
	case hipGraphNodeTypeMemFree:
		return adds ? hip_put_free(target, params->free.dptr) : hipErrorNotSupported;
	case hipGraphNodeTypeExtSemaphoreSignal:
	case hipGraphNodeTypeExtSemaphoreWait:
		return hipErrorNotSupported;
	default:
		return hipErrorInvalidValue;
	}
}

hipError_t hipGraphAddNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
			   size_t num_deps, hipGraphNodeParams *params)
{
	return WITH_GPU(put_any(ADD(node, graph, deps, num_deps), params));
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams *params)
{
	return WITH_GPU(put_any(SET(node), params));
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
				     hipGraphNodeParams *params)
{
	return WITH_GPU(put_any(SET_EXEC(exec, node), params));
}
