/* Creating, describing and waiting for execution contexts. stream.c creates their streams. */
#include "hip/resource.h"

/* Sets the variable `context` from the handle, and evaluates `result` if that is a live context. */
#define WITH_CONTEXT(handle, result) \
	WITH_GPU((context = femur_handles_find(&femur_execution_contexts, handle)) \
			 ? (result) \
			 : hipErrorInvalidValue)

static hipError_t give(hipExecutionCtx_t *handle, struct femur_execution_context *context)
{
	return context ? STORE_OUT(handle, (hipExecutionCtx_t)context) : hipErrorOutOfMemory;
}

static hipError_t create(hipExecutionCtx_t *handle, const struct femur_partition *partition,
			 int ordinal, unsigned int flags)
{
	if (!handle || !partition || flags)
		return hipErrorInvalidValue;
	if (partition->device != femur_device_at(ordinal))
		return femur_fail(hipErrorInvalidDevice, "the resources are of device %d",
				  partition->device->ordinal);
	return give(handle, femur_context_create(partition));
}

hipError_t hipGreenCtxCreate(hipExecutionCtx_t *context, hipDevResourceDesc_t desc, int device,
			     unsigned int flags)
{
	return WITH_GPU(create(context, femur_partition_find(desc), device, flags));
}

hipError_t hipDeviceGetExecutionCtx(hipExecutionCtx_t *context, int device)
{
	return WITH_DEVICE(device, give(context, femur_context_primary(femur_device_at(device))));
}

hipError_t hipExecutionCtxDestroy(hipExecutionCtx_t handle)
{
	struct femur_execution_context *context;

	return WITH_CONTEXT(handle, hip_translate(femur_context_destroy(context)));
}

hipError_t hipExecutionCtxGetDevResource(hipExecutionCtx_t handle, hipDevResource *resource,
					 hipDevResourceType type)
{
	const struct femur_execution_context *context;

	return WITH_CONTEXT(handle, hip_get_resource(resource, type, context->partition.device,
						     context->partition.mask));
}

hipError_t hipExecutionCtxGetDevice(int *device, hipExecutionCtx_t handle)
{
	const struct femur_execution_context *context;

	return WITH_CONTEXT(handle, STORE_OUT(device, context->partition.device->ordinal));
}

hipError_t hipExecutionCtxGetId(hipExecutionCtx_t handle, unsigned long long *id)
{
	const struct femur_execution_context *context;

	return WITH_CONTEXT(handle, STORE_OUT(id, context->id));
}

hipError_t hipExecutionCtxSynchronize(hipExecutionCtx_t handle)
{
	struct femur_execution_context *context;

	return WITH_CONTEXT(handle, hip_translate(femur_context_synchronize(context)));
}

static hipError_t order(struct femur_execution_context *context, hipEvent_t handle, bool records)
{
	struct femur_event *event = femur_handles_find(&femur_events, handle);

	if (!event)
		return hipErrorInvalidHandle;
	return hip_translate(records ? femur_context_record(context, event)
				     : femur_context_await(context, event));
}

hipError_t hipExecutionCtxRecordEvent(hipExecutionCtx_t handle, hipEvent_t event)
{
	struct femur_execution_context *context;

	return WITH_CONTEXT(handle, order(context, event, true));
}

hipError_t hipExecutionCtxWaitEvent(hipExecutionCtx_t handle, hipEvent_t event)
{
	struct femur_execution_context *context;

	return WITH_CONTEXT(handle, order(context, event, false));
}
