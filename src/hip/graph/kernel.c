/* Kernel nodes. */
#include "hip/graph/put.h"
#include "hip/module/launch.h"

/* Arguments in a view are aligned as malloc's memory is. */
#define VIEW_ALIGNMENT 16

static hipError_t keep_launch(struct femur_operation *operation,
			      const struct hip_kernel_params *kept,
			      struct femur_node_work **out_work)
{
	operation->launch.cooperative = kept->attributes.cooperative;
	operation->api_params = kept;

	enum femur_status status = femur_node_work_from_operation(operation, out_work);
	return hip_translate_as(status, FEMUR_BAD_BLOCK, ABI_BAD_BLOCK_OF_NODE);
}

/* New parameters leave a node its attributes, and once it is instantiated, its device. */
static hipError_t inherit(const struct femur_node_work *work, struct hip_kernel_params *kept,
			  struct femur_device **device)
{
	if (!work)
		return hipErrorInvalidValue;
	kept->attributes = API_PARAMS(struct hip_kernel_params, work)->attributes;
	*device = work->device;
	return hipSuccess;
}

hipError_t hip_put_kernel(const struct hip_target *target, const hipKernelNodeParams *params)
{
	if (!params || !params->func)
		return hipErrorInvalidValue;

	struct hip_kernel_params kept = { .function = params->func };
	struct femur_device *device = NULL;
	struct femur_kernel *kernel;
	struct femur_node_work *work;
	struct hip_launch described;
	struct femur_launch *launch =
		hip_describe_launch(&described, params->func, params->gridDim, params->blockDim,
				    params->sharedMemBytes, params->kernelParams);
	hipError_t error = hipSuccess;

	if (target->kind != HIP_NEW_NODE)
		error = LOCKED(
			inherit(hip_node_work(target->node, FEMUR_NODE_LAUNCH), &kept, &device));
	if (target->kind != HIP_EXEC_NODE)
		device = hip_device();
	if (error || (error = hip_find_kernel(params->func, device, &kernel)))
		return error;
	launch->kernel = kernel;
	if (params->extra && !hip_read_extra(params->extra, launch))
		return hipErrorInvalidValue;
	error = keep_launch(&described.operation, &kept, &work);
	return error ? error : hip_place(target, work);
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps,
				 size_t num_deps, const hipKernelNodeParams *params)
{
	return WITH_GPU(hip_put_kernel(ADD(node, graph, deps, num_deps), params));
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams *params)
{
	return WITH_GPU(hip_put_kernel(SET(node), params));
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
					   const hipKernelNodeParams *params)
{
	return WITH_GPU(hip_put_kernel(SET_EXEC(exec, node), params));
}

/* The program gets a copy of the arguments, since it may write to them and the work is shared. */
static hipError_t get_params(hipGraphNode_t handle, hipKernelNodeParams *params)
{
	const struct femur_node_work *work = hip_node_work(handle, FEMUR_NODE_LAUNCH);
	enum femur_status status = work && params ? femur_node_work_check(work) : FEMUR_BAD_VALUE;

	if (status)
		return hip_translate(status);

	const struct femur_launch *launch = &work->operation.launch;
	const struct femur_kernel *kernel = launch->kernel;
	const size_t start = ROUND_UP(kernel->argument_count * sizeof(void *), VIEW_ALIGNMENT);
	void **pointers = hip_node_view(hip_node(handle), start + launch->data_bytes);

	if (!pointers)
		return hipErrorOutOfMemory;

	char *values = memcpy((char *)pointers + start, launch->data, launch->data_bytes);

	for (uint32_t i = 0; i < kernel->argument_count; i++)
		pointers[i] = values + kernel->steps[i].to;
	*params = (hipKernelNodeParams){
		.func = (void *)API_PARAMS(struct hip_kernel_params, work)->function,
		.gridDim = { launch->blocks[0], launch->blocks[1], launch->blocks[2] },
		.blockDim = { launch->threads[0], launch->threads[1], launch->threads[2] },
		.sharedMemBytes = launch->shared_bytes,
		.kernelParams = kernel->argument_count ? pointers : NULL,
	};
	return hipSuccess;
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams *params)
{
	return WITH_GPU(LOCKED(get_params(node, params)));
}

static hipError_t get_attribute(const struct femur_node_work *work, hipLaunchAttributeID attribute,
				hipLaunchAttributeValue *value)
{
	if (!work || !value)
		return hipErrorInvalidValue;

	const struct hip_kernel_attributes *all =
		&API_PARAMS(struct hip_kernel_params, work)->attributes;

	if (attribute == hipLaunchAttributeAccessPolicyWindow)
		value->accessPolicyWindow = all->window;
	else if (attribute == hipLaunchAttributeCooperative)
		value->cooperative = all->cooperative;
	else if (attribute == hipLaunchAttributePriority)
		value->priority = all->priority;
	else
		return hipErrorInvalidValue;
	return hipSuccess;
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
					  hipLaunchAttributeValue *value)
{
	return WITH_GPU(
		LOCKED(get_attribute(hip_node_work(node, FEMUR_NODE_LAUNCH), attribute, value)));
}

/* The handle is that of a kernel node. */
static hipError_t set_attributes(hipGraphNode_t handle, struct hip_kernel_attributes attributes)
{
	struct femur_node_work *work = hip_node(handle)->work;
	struct femur_operation operation = work->operation;
	const struct hip_kernel_params kept = {
		API_PARAMS(struct hip_kernel_params, work)->function, attributes
	};
	hipError_t error = hip_translate(femur_node_work_check(work));

	if (!error)
		error = keep_launch(&operation, &kept, &work);
	return error ? error : hip_place(SET(handle), work);
}

/* No AMD GPU has a cache to set aside, so a window has no bytes: accessPolicyMaxWindowSize is 0. */
static bool is_window(const hipAccessPolicyWindow *window)
{
	return window->hitRatio >= 0 && window->hitRatio <= 1 &&
	       window->missProp != hipAccessPropertyPersisting && !window->num_bytes;
}

static hipError_t set_attribute(hipGraphNode_t handle, hipLaunchAttributeID attribute,
				const hipLaunchAttributeValue *value)
{
	const struct femur_node_work *work = hip_node_work(handle, FEMUR_NODE_LAUNCH);

	if (!work || !value)
		return hipErrorInvalidValue;

	struct hip_kernel_attributes all = API_PARAMS(struct hip_kernel_params, work)->attributes;

	if (attribute == hipLaunchAttributeAccessPolicyWindow &&
	    is_window(&value->accessPolicyWindow))
		all.window = value->accessPolicyWindow;
	else if (attribute == hipLaunchAttributeCooperative)
		all.cooperative = value->cooperative;
	else if (attribute == hipLaunchAttributePriority &&
		 (unsigned)value->priority + FEMUR_PRIORITY_NORMAL < FEMUR_PRIORITIES)
		all.priority = value->priority;
	else
		return hipErrorInvalidValue;
	return set_attributes(handle, all);
}

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
					  const hipLaunchAttributeValue *value)
{
	return WITH_GPU(LOCKED(set_attribute(node, attribute, value)));
}

static hipError_t copy_attributes(const struct femur_node_work *from, hipGraphNode_t to)
{
	if (!from || !hip_node_work(to, FEMUR_NODE_LAUNCH))
		return hipErrorInvalidValue;
	return set_attributes(to, API_PARAMS(struct hip_kernel_params, from)->attributes);
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t src, hipGraphNode_t dst)
{
	return WITH_GPU(LOCKED(copy_attributes(hip_node_work(src, FEMUR_NODE_LAUNCH), dst)));
}
