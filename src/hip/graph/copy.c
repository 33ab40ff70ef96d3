/* Nodes that copy. */
#include "hip/copy/describe.h"
#include "hip/graph/node_params.h"

static hipError_t set_copy(const struct hip_node_target *target, const struct femur_copy *copy,
			   const hipMemcpy3DParms *params)
{
	struct femur_operation operation = { .copy = *copy };

	hip_attach_copy_params(&operation, params);
	return hip_set_node_operation(target, &operation);
}

hipError_t hip_set_copy_node(const struct hip_node_target *target, const hipMemcpy3DParms *params)
{
	struct femur_copy copy;
	hipError_t error = hip_describe_box(params, &copy);

	return error ? error : set_copy(target, &copy, params);
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				 size_t num_deps, const hipMemcpy3DParms *params)
{
	return WITH_GPU(hip_set_copy_node(ADD(node, graph, deps, num_deps), params));
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms *params)
{
	return WITH_GPU(hip_set_copy_node(SET(node), params));
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					   hipMemcpy3DParms *params)
{
	return WITH_GPU(hip_set_copy_node(SET_EXEC(exec, node), params));
}

static hipError_t get_copy(const struct femur_node_work *work, hipMemcpy3DParms *params)
{
	return work ? STORE_OUT(params, hip_copy_params(work)) : hipErrorInvalidValue;
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms *params)
{
	return WITH_GPU(LOCKED(get_copy(hip_node_work(node, FEMUR_NODE_COPY), params)));
}

static hipError_t set_driver_copy(const struct hip_node_target *target, const HIP_MEMCPY3D *params)
{
	hipMemcpy3DParms same;
	struct femur_copy copy;
	hipError_t error = hip_describe_driver(params, &same, &copy);

	return error ? error : set_copy(target, &copy, &same);
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t *node, hipGraph_t graph,
				    const hipGraphNode_t *deps, size_t num_deps,
				    const HIP_MEMCPY3D *params, hipCtx_t ctx)
{
	return WITH_GPU(ctx ? set_driver_copy(ADD(node, graph, deps, num_deps), params)
			    : hipErrorInvalidValue);
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D *params)
{
	return WITH_GPU(set_driver_copy(SET(node), params));
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					      const HIP_MEMCPY3D *params, hipCtx_t ctx)
{
	(void)ctx;
	return WITH_GPU(set_driver_copy(SET_EXEC(exec, node), params));
}

#define STORE_END(params, side, end) \
	do { \
		(params)->side##XInBytes = (end).at.x; \
		(params)->side##Y = (end).at.y; \
		(params)->side##Z = (end).at.z; \
		(params)->side##MemoryType = (end).type; \
		(params)->side##Array = (hipArray_t)(end).array; \
		(params)->side##Pitch = (end).memory.pitch; \
		(params)->side##Height = (end).memory.ysize; \
		if ((end).type == hipMemoryTypeHost) \
			(params)->side##Host = (end).memory.ptr; \
		else \
			(params)->side##Device = (end).memory.ptr; \
	} while (0)

static hipError_t get_driver_copy(const struct femur_node_work *work, HIP_MEMCPY3D *params)
{
	if (!work || !params)
		return hipErrorInvalidValue;

	const hipMemcpy3DParms given = hip_copy_params(work);
	struct hip_box box;
	hipError_t error = hip_box_of_params(&given, &box);

	if (error)
		return error;
	*params = (HIP_MEMCPY3D){ .WidthInBytes = box.extent.width,
				  .Height = box.extent.height,
				  .Depth = box.extent.depth };
	STORE_END(params, src, box.from);
	STORE_END(params, dst, box.to);
	return hipSuccess;
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D *params)
{
	return WITH_GPU(LOCKED(get_driver_copy(hip_node_work(node, FEMUR_NODE_COPY), params)));
}

/* Tells whether the direction says that an end is device memory although it is pageable. */
static bool contradicts_kind(const struct femur_copy *copy, hipMemcpyKind kind)
{
	return (hip_pointer_end(NULL, 0, kind, true).type == hipMemoryTypeDevice &&
		!copy->from.allocation) ||
	       (hip_pointer_end(NULL, 0, kind, false).type == hipMemoryTypeDevice &&
		!copy->to.allocation);
}

static hipError_t set_linear_copy(const struct hip_node_target *target,
				  const struct femur_copy *copy, hipMemcpyKind kind)
{
	const hipMemcpy3DParms params = hip_params_of_linear(copy, kind);

	if (!copy->extent.width)
		return femur_fail(hipErrorInvalidValue, "a node cannot copy 0 bytes");
	if (target->kind != HIP_NEW_NODE && copy->to.start == copy->from.start)
		return femur_fail(hipErrorInvalidValue, "the copy is onto itself");
	return set_copy(target, copy, &params);
}

static hipError_t set_linear_node(const struct hip_node_target *target, void *to, const void *from,
				  size_t size, hipMemcpyKind kind)
{
	struct femur_copy copy;
	hipError_t error = hip_describe_linear(to, from, size, kind, &copy);

	if (!error && contradicts_kind(&copy, kind))
		return femur_fail(hipErrorInvalidValue, "the direction does not fit the pointers");
	return error ? error : set_linear_copy(target, &copy, kind);
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t *node, hipGraph_t graph,
				   const hipGraphNode_t *deps, size_t num_deps, void *dst,
				   const void *src, size_t count, hipMemcpyKind kind)
{
	return WITH_GPU(set_linear_node(ADD(node, graph, deps, num_deps), dst, src, count, kind));
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void *dst, const void *src,
					 size_t count, hipMemcpyKind kind)
{
	return WITH_GPU(set_linear_node(SET(node), dst, src, count, kind));
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void *dst,
					     const void *src, size_t count, hipMemcpyKind kind)
{
	return WITH_GPU(set_linear_node(SET_EXEC(exec, node), dst, src, count, kind));
}

static hipError_t set_symbol_node(const struct hip_node_target *target, bool into,
				  const void *symbol, size_t offset, const void *other, size_t size,
				  hipMemcpyKind kind)
{
	struct femur_allocation *variable;
	struct femur_copy copy;
	hipError_t error =
		hip_describe_symbol(into, symbol, offset, (void *)other, size, kind, &copy);

	if (!error && !hip_find_variable(other, &variable))
		return femur_fail(hipErrorInvalidValue, "%p is a symbol, not an address", other);
	if (!error && target->kind != HIP_NEW_NODE && contradicts_kind(&copy, kind))
		error = hipErrorInvalidMemcpyDirection;
	/*
	 * AMD's runtime returns hipErrorInvalidMemcpyDirection only for copies out of a variable.
	 */
	if (error)
		return into && error == hipErrorInvalidMemcpyDirection ? hipErrorInvalidValue
								       : error;
	return set_linear_copy(target, &copy, kind);
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t *node, hipGraph_t graph,
					 const hipGraphNode_t *deps, size_t num_deps,
					 const void *symbol, const void *src, size_t count,
					 size_t offset, hipMemcpyKind kind)
{
	return WITH_GPU(set_symbol_node(ADD(node, graph, deps, num_deps), true, symbol, offset, src,
					count, kind));
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void *symbol,
					       const void *src, size_t count, size_t offset,
					       hipMemcpyKind kind)
{
	return WITH_GPU(set_symbol_node(SET(node), true, symbol, offset, src, count, kind));
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node,
						   const void *symbol, const void *src,
						   size_t count, size_t offset, hipMemcpyKind kind)
{
	return WITH_GPU(
		set_symbol_node(SET_EXEC(exec, node), true, symbol, offset, src, count, kind));
}

hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t *node, hipGraph_t graph,
					   const hipGraphNode_t *deps, size_t num_deps, void *dst,
					   const void *symbol, size_t count, size_t offset,
					   hipMemcpyKind kind)
{
	return WITH_GPU(set_symbol_node(ADD(node, graph, deps, num_deps), false, symbol, offset,
					dst, count, kind));
}

hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void *dst, const void *symbol,
						 size_t count, size_t offset, hipMemcpyKind kind)
{
	return WITH_GPU(set_symbol_node(SET(node), false, symbol, offset, dst, count, kind));
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node,
						     void *dst, const void *symbol, size_t count,
						     size_t offset, hipMemcpyKind kind)
{
	return WITH_GPU(
		set_symbol_node(SET_EXEC(exec, node), false, symbol, offset, dst, count, kind));
}
