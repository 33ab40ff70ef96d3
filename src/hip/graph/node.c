#include "hip/graph/node.h"

#include <malloc.h>

/* A captured linear copy does not keep its direction, so this infers one from its pointers. */
static hipMemcpyKind direction_of(const struct femur_copy *copy)
{
	if (hip_device_of(copy->from.start))
		return hip_device_of(copy->to.start) ? hipMemcpyDeviceToDevice
						     : hipMemcpyDeviceToHost;
	return hip_device_of(copy->to.start) ? hipMemcpyHostToDevice : hipMemcpyHostToHost;
}

hipMemcpy3DParms hip_copy_params(const struct femur_node_work *work)
{
	const struct femur_copy *copy = &work->operation.copy;

	return work->api_params_bytes ? *API_PARAMS(hipMemcpy3DParms, work)
				      : hip_params_of_linear(copy, direction_of(copy));
}

void *hip_node_result_buffer(struct femur_node *node, size_t bytes)
{
	if (!node->view || malloc_usable_size(node->view) < bytes) {
		free(node->view);
		node->view = malloc(MAX(bytes, 1));
	}
	return node->view;
}

static hipError_t add(const struct hip_node_target *target, struct femur_node_work *work)
{
	struct femur_graph *graph = hip_graph(target->graph);
	struct femur_node *node;

	if (!graph || !target->out_node)
		return hipErrorInvalidValue;

	enum femur_status status =
		femur_graph_add(graph, work, (void *const *)target->after, target->count, &node);

	return status ? hip_translate(status) : STORE_OUT(target->out_node, (hipGraphNode_t)node);
}

static bool changes_device(const void *old, const void *new)
{
	return hip_device_of(old) && hip_device_of(new) && hip_device_of(old) != hip_device_of(new);
}

/*
 * Tells whether an update changes what HIP documents as fixed in an executable graph's copy or
 * fill.
 */
static bool changes_fixed_parameters(const struct femur_node_work *old,
				     const struct femur_node_work *work)
{
	const struct femur_operation *from = &old->operation, *to = &work->operation;

	if (work->kind == FEMUR_NODE_COPY)
		return changes_device(from->copy.to.start, to->copy.to.start) ||
		       changes_device(from->copy.from.start, to->copy.from.start);
	return work->kind == FEMUR_NODE_FILL &&
	       (changes_device(from->fill.to.start, to->fill.to.start) ||
		(to->fill.extent.height > 1 &&
		 memcmp(&from->fill.extent, &to->fill.extent, sizeof(to->fill.extent)) != 0));
}

static hipError_t set_work(const struct hip_node_target *target, struct femur_exec *exec,
			   struct femur_node_work *work)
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

	struct femur_exec_node *exec_node = exec ? femur_exec_find_node(exec, node) : NULL;

	if (!exec_node)
		return femur_fail(hipErrorInvalidValue, "the node is not in that executable graph");
	if (femur_exec_node_compare(exec_node, work) ||
	    changes_fixed_parameters(exec_node->work, work))
		return femur_fail(hipErrorInvalidValue,
				  "an instantiated node keeps its device, direction and rows");
	femur_exec_set_work(exec, exec_node, work);
	return hipSuccess;
}

hipError_t hip_set_node_work(const struct hip_node_target *target, struct femur_node_work *work)
{
	struct femur_exec *exec = femur_exec_lock(target->exec);

	femur_graphs_lock();

	hipError_t error = work ? set_work(target, exec, work) : hipErrorOutOfMemory;

	femur_node_work_release(work);
	femur_graphs_unlock();
	if (exec)
		femur_exec_unlock(exec);
	return error;
}

hipError_t hip_set_node_operation(const struct hip_node_target *target,
				  const struct femur_operation *operation)
{
	struct femur_node_work *work;

	return hip_translate(femur_node_work_from_operation(operation, &work))
		       ?: hip_set_node_work(target, work);
}
