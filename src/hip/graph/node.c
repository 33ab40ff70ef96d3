/* Placing work in nodes, and the kinds of node that take little describing. */
#include "hip/graph/node.h"

#include <malloc.h>

/* A copy of one run of bytes does not say how the program put it, so its pointers have to. */
static hipMemcpyKind direction_of(const struct femur_copy *copy)
{
	if (hip_home_of(copy->from.start))
		return hip_home_of(copy->to.start) ? hipMemcpyDeviceToDevice
						   : hipMemcpyDeviceToHost;
	return hip_home_of(copy->to.start) ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
}

hipError_t hip_keep(const struct femur_operation *operation, const struct hip_origin *origin,
		    struct femur_work **out_work)
{
	const bool launches = operation->kind == FEMUR_OPERATION_LAUNCH;
	const bool copies = operation->kind == FEMUR_OPERATION_COPY;
	enum femur_status status = femur_work_keep(operation,
						   launches ? sizeof(struct hip_kernel_note)
						   : copies ? sizeof(hipMemcpy3DParms)
							    : 0,
						   out_work);

	if (status)
		return hip_translate(status);

	struct femur_work *work = *out_work;

	if (launches) {
		NOTE(struct hip_kernel_note, work)->function = origin->function;
		NOTE(struct hip_kernel_note, work)->attributes.cooperative = origin->cooperative;
	} else if (copies && origin) {
		*NOTE(hipMemcpy3DParms, work) = *origin->copy;
		work->variant = origin->copy->kind + 1;
	} else if (copies) {
		*NOTE(hipMemcpy3DParms, work) =
			hip_params_of_run(&operation->copy, direction_of(&operation->copy));
	}
	return hipSuccess;
}

void *hip_node_view(struct femur_node *node, size_t bytes)
{
	if (!node->view || malloc_usable_size(node->view) < bytes) {
		free(node->view);
		node->view = malloc(MAX(bytes, 1));
	}
	return node->view;
}

static hipError_t add(const struct hip_target *target, struct femur_work *work)
{
	struct femur_graph *graph = hip_graph(target->graph);
	struct femur_node *node;

	if (!graph || !target->out_node)
		return hipErrorInvalidValue;

	enum femur_status status =
		femur_graph_add(graph, work, (void *const *)target->after, target->count, &node);

	return status ? hip_translate(status) : GIVE(target->out_node, (hipGraphNode_t)node);
}

static bool changes_device(const void *old, const void *new)
{
	return hip_home_of(old) && hip_home_of(new) && hip_home_of(old) != hip_home_of(new);
}

/* What HIP documents that an executable graph's copies and fills cannot become. */
static bool goes_too_far(const struct femur_work *old, const struct femur_work *work)
{
	const struct femur_operation *from = &old->operation, *to = &work->operation;

	if (work->kind == FEMUR_WORK_COPY)
		return changes_device(from->copy.to.start, to->copy.to.start) ||
		       changes_device(from->copy.from.start, to->copy.from.start);
	return work->kind == FEMUR_WORK_FILL &&
	       (changes_device(from->fill.to.start, to->fill.to.start) ||
		(to->fill.extent.height > 1 &&
		 memcmp(&from->fill.extent, &to->fill.extent, sizeof(to->fill.extent)) != 0));
}

static hipError_t place(const struct hip_target *target, struct femur_exec *exec,
			struct femur_work *work)
{
	struct femur_node *node = hip_node(target->node);

	if (target->kind == HIP_NEW_NODE)
		return add(target, work);
	if (!node || node->work->kind != work->kind)
		return femur_fail(hipErrorInvalidValue, "%p is no node of that type",
				  (void *)target->node);
	if (target->kind == HIP_OLD_NODE) {
		femur_node_set_work(node, work);
		return hipSuccess;
	}

	struct femur_task *task = exec ? femur_exec_task(exec, node) : NULL;

	if (!task)
		return femur_fail(hipErrorInvalidValue, "the node is not in that executable graph");
	if (femur_task_compare(task, work) || goes_too_far(task->work, work))
		return femur_fail(hipErrorInvalidValue,
				  "an instantiated node keeps its device, direction and rows");
	femur_exec_set_work(exec, task, work);
	return hipSuccess;
}

hipError_t hip_place(const struct hip_target *target, struct femur_work *work)
{
	struct femur_exec *exec = femur_exec_lock(target->exec);

	femur_graphs_lock();

	hipError_t error = work ? place(target, exec, work) : hipErrorOutOfMemory;

	femur_work_release(work);
	femur_graphs_unlock();
	if (exec)
		femur_exec_unlock(exec);
	return error;
}

hipError_t hip_place_operation(const struct hip_target *target,
			       const struct femur_operation *operation,
			       const struct hip_origin *origin)
{
	struct femur_work *work;
	hipError_t error = hip_keep(operation, origin, &work);

	return error ? error : hip_place(target, work);
}

static hipError_t put_nothing(const struct hip_target *target)
{
	return hip_place(target, femur_work_create(FEMUR_WORK_NOTHING, 0));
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
		.kind = FEMUR_OPERATION_CALL,
		.call = { .function = params->fn, .data = params->userData },
	};

	return hip_place_operation(target, &operation, NULL);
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

static hipError_t give_call(const struct femur_work *work, hipHostNodeParams *params)
{
	if (!work || !params)
		return hipErrorInvalidValue;
	*params = (hipHostNodeParams){ work->operation.call.function, work->operation.call.data };
	return hipSuccess;
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams *params)
{
	return WITH_GPU(LOCKED(give_call(hip_work(node, FEMUR_WORK_CALL), params)));
}

struct femur_work *hip_event_work(enum femur_work_kind kind, struct femur_event *event)
{
	struct femur_work *work = femur_work_create(kind, 0);

	if (work) {
		work->event = event;
		work->device = kind == FEMUR_WORK_RECORD ? event->device : NULL;
	}
	return work;
}

static hipError_t put_event(const struct hip_target *target, enum femur_work_kind kind,
			    hipEvent_t handle)
{
	struct femur_event *event = femur_handles_find(&femur_events, handle);

	return event ? hip_place(target, hip_event_work(kind, event)) : hipErrorInvalidValue;
}

static hipError_t give_event(const struct femur_work *work, hipEvent_t *event)
{
	return work ? GIVE(event, (hipEvent_t)work->event) : hipErrorInvalidValue;
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t *node, hipGraph_t graph,
				      const hipGraphNode_t *deps, size_t num_deps, hipEvent_t event)
{
	return WITH_GPU(put_event(ADD(node, graph, deps, num_deps), FEMUR_WORK_RECORD, event));
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event)
{
	return WITH_GPU(put_event(SET(node), FEMUR_WORK_RECORD, event));
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
					       hipEvent_t event)
{
	return WITH_GPU(put_event(SET_EXEC(exec, node), FEMUR_WORK_RECORD, event));
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t *event)
{
	return WITH_GPU(LOCKED(give_event(hip_work(node, FEMUR_WORK_RECORD), event)));
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *deps, size_t num_deps, hipEvent_t event)
{
	return WITH_GPU(put_event(ADD(node, graph, deps, num_deps), FEMUR_WORK_AWAIT, event));
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event)
{
	return WITH_GPU(put_event(SET(node), FEMUR_WORK_AWAIT, event));
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node,
					     hipEvent_t event)
{
	return WITH_GPU(put_event(SET_EXEC(exec, node), FEMUR_WORK_AWAIT, event));
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t *event)
{
	return WITH_GPU(LOCKED(give_event(hip_work(node, FEMUR_WORK_AWAIT), event)));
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
		return put_event(target, FEMUR_WORK_AWAIT, params->eventWait.event);
	case hipGraphNodeTypeEventRecord:
		return put_event(target, FEMUR_WORK_RECORD, params->eventRecord.event);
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
