/* Nodes that wait for words in memory, and write them. */
#include "hip/graph/node.h"
#include "hip/values.h"

static hipError_t set_batch_node(const struct hip_node_target *target,
				 const hipBatchMemOpNodeParams *params)
{
	if (!params)
		return hipErrorInvalidValue;

	struct femur_value items[HIP_MAX_BATCH];
	const struct femur_operation operation = { .kind = FEMUR_OPERATION_VALUES,
						   .values = { items, params->count } };
	hipError_t error =
		hip_describe_batch(params->paramArray, params->count, params->flags, items);

	return error ? error : hip_set_node_operation(target, &operation);
}

hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *deps, size_t num_deps,
				     const hipBatchMemOpNodeParams *params)
{
	return WITH_GPU(set_batch_node(ADD(node, graph, deps, num_deps), params));
}

hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *params)
{
	return WITH_GPU(set_batch_node(SET(node), params));
}

hipError_t hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					       const hipBatchMemOpNodeParams *params)
{
	return WITH_GPU(set_batch_node(SET_EXEC(exec, node), params));
}

/* `writeValue` has the same layout as `waitValue`. */
static hipStreamBatchMemOpParams describe(const struct femur_value *item)
{
	static const hipStreamBatchMemOpType types[2][2] = {
		{ hipStreamMemOpWaitValue32, hipStreamMemOpWaitValue64 },
		{ hipStreamMemOpWriteValue32, hipStreamMemOpWriteValue64 },
	};
	const bool writes = item->action == FEMUR_VALUE_WRITE;

	return (hipStreamBatchMemOpParams){ .waitValue = { .operation = types[writes][item->wide],
							   .address = item->address,
							   .value64 = item->value,
							   .flags = writes ? 0 : item->action } };
}

static hipError_t get_batch(hipGraphNode_t handle, hipBatchMemOpNodeParams *params)
{
	const struct femur_node_work *work = hip_node_work(handle, FEMUR_NODE_VALUES);

	if (!work || !params)
		return hipErrorInvalidValue;

	const struct femur_values *values = &work->operation.values;
	hipStreamBatchMemOpParams *batch =
		hip_node_result_buffer(hip_node(handle), values->count * sizeof(*batch));

	if (!batch)
		return hipErrorOutOfMemory;
	for (size_t i = 0; i < values->count; i++)
		batch[i] = describe(&values->items[i]);
	/* Any device can run the node, so this reports the caller's context. */
	*params = (hipBatchMemOpNodeParams){ (hipCtx_t)hip_device(), values->count, batch, 0 };
	return hipSuccess;
}

hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node, hipBatchMemOpNodeParams *params)
{
	return WITH_GPU(LOCKED(get_batch(node, params)));
}
