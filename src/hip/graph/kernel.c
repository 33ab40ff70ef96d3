/* Kernel nodes. */
#include "hip/graph/node_params.h"
#include "hip/module/launch.h"

/* The arguments that a getter returns are aligned as malloc's memory is. */
#define ARGUMENT_ALIGNMENT 16

static hipError_t create_work(struct femur_operation *operation,
			      const struct hip_kernel_params *kept,
			      struct femur_node_work **out_work)
{
	operation->launch.cooperative = kept->attributes.cooperative;
	operation->api_params = kept;

	enum femur_status status = femur_node_work_from_operation(operation, out_work);
	return hip_translate_as(status, FEMUR_BAD_BLOCK, ABI_BAD_BLOCK_OF_NODE);
}

/*
 * When its parameters change, a node keeps its attributes. In an executable graph, it keeps its
 * device too.
 */
static hipError_t inherit(const struct femur_node_work *work, struct hip_kernel_params *kept,
			  struct femur_device **device)
{
	if (!work)
		return hipErrorInvalidValue;
	kept->attributes = API_PARAMS(struct hip_kernel_params, work)->attributes;
	*device = work->device;
	return hipSuccess;
}

hipError_t hip_set_kernel_node(const struct hip_node_target *target,
			       const hipKernelNodeParams *params)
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
	error = create_work(&described.operation, &kept, &work);
	return error ? error : hip_set_node_work(target, work);
}

DEFINE_NODE_SETTERS(hipGraphAddKernelNode, hipGraphKernelNodeSetParams,
		    hipGraphExecKernelNodeSetParams, const hipKernelNodeParams *,
		    hip_set_kernel_node)

/* The program gets a copy of the arguments, since it may write to them and the work is shared. */
static hipError_t get_params(hipGraphNode_t handle, hipKernelNodeParams *params)
{
	const struct femur_node_work *work = hip_node_work(handle, FEMUR_NODE_LAUNCH);
	enum femur_status status = work && params ? femur_node_work_check(work) : FEMUR_BAD_VALUE;

	if (status)
		return hip_translate(status);

	const struct femur_launch *launch = &work->operation.launch;
	const struct femur_kernel *kernel = launch->kernel;
	const size_t start = ROUND_UP(kernel->argument_count * sizeof(void *), ARGUMENT_ALIGNMENT);
	void **pointers = hip_node_result_buffer(hip_node(handle), start + launch->data_bytes);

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

/* `handle` must be a kernel node. */
static hipError_t set_attributes(hipGraphNode_t handle, struct hip_kernel_attributes attributes)
{
	struct femur_node_work *work = hip_node(handle)->work;
	struct femur_operation operation = work->operation;
	const struct hip_kernel_params kept = {
		API_PARAMS(struct hip_kernel_params, work)->function, attributes
	};
	hipError_t error = hip_translate(femur_node_work_check(work));

	if (!error)
		error = create_work(&operation, &kept, &work);
	return error ? error : hip_set_node_work(SET(handle), work);
}

/* No AMD GPU can reserve cache, so accessPolicyMaxWindowSize is 0 and a valid window is empty. */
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
