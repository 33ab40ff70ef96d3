/* Nodes that fill. */
#include "hip/copy/describe.h"
#include "hip/graph/node_params.h"

hipError_t hip_set_fill_node(const struct hip_node_target *target, const hipMemsetParams *params)
{
	struct femur_operation operation = { .kind = FEMUR_OPERATION_FILL };
	hipError_t error = hip_describe_memset(params, &operation.fill);

	return error ? error : hip_set_node_operation(target, &operation);
}

DEFINE_NODE_SETTERS(hipGraphAddMemsetNode, hipGraphMemsetNodeSetParams,
		    hipGraphExecMemsetNodeSetParams, const hipMemsetParams *, hip_set_fill_node)

static hipError_t get_fill(const struct femur_node_work *work, hipMemsetParams *params)
{
	if (!work || !params)
		return hipErrorInvalidValue;

	const struct femur_fill *fill = &work->operation.fill;

	*params = (hipMemsetParams){ .dst = fill->to.start,
				     .elementSize = fill->element_bytes,
				     .height = fill->extent.height,
				     .pitch = fill->to.row_pitch,
				     .value = fill->value,
				     .width = fill->extent.width / fill->element_bytes };
	return hipSuccess;
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams *params)
{
	return WITH_GPU(LOCKED(get_fill(hip_node_work(node, FEMUR_NODE_FILL), params)));
}

#if ABI_HAS_DRIVER_MEMSET_PARAMS
typedef struct hip_driver_memset_params driver_fill;
#else
typedef hipMemsetParams driver_fill;
#endif

static hipError_t set_driver_fill(const struct hip_node_target *target, const void *params)
{
	const driver_fill *p = params;

	return p ? hip_set_fill_node(target, &(hipMemsetParams){ p->dst, p->elementSize, p->height,
								 p->pitch, p->value, p->width })
		 : hipErrorInvalidValue;
}

hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *deps, size_t num_deps,
				    const hipMemsetParams *params, hipCtx_t ctx)
{
	(void)ctx;
	return WITH_GPU(set_driver_fill(ADD(node, graph, deps, num_deps), params));
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					      const hipMemsetParams *params, hipCtx_t ctx)
{
	(void)ctx;
	return WITH_GPU(set_driver_fill(SET_EXEC(exec, node), params));
}
