/* Each device has one context, so a context's handle is the address of its device. */
#include "hip/settings.h"
#include "queue/wait.h"

static hipCtx_t context_of(int ordinal)
{
	return (hipCtx_t)femur_device_at(ordinal);
}

/* Returns the context's device, or -1 for anything that is not a context. */
static int ordinal_of(hipCtx_t context)
{
	for (int i = 0; i < femur_machine.device_count; i++) {
		if (context == context_of(i))
			return i;
	}
	return -1;
}

static hipError_t push(hipCtx_t context)
{
	struct hip_thread_extras *extras = hip_thread_extras();
	int ordinal = ordinal_of(context);

	if (ordinal < 0)
		return hipErrorInvalidContext;
	if (!extras || extras->context_count == HIP_MAX_NESTING)
		return femur_fail(hipErrorOutOfMemory, "a thread's stack holds %d contexts",
				  HIP_MAX_NESTING);
	extras->contexts[extras->context_count++] = hip_thread.device = ordinal;
	return hipSuccess;
}

/* Returns the top of the thread's stack of contexts, or NULL if that is empty. */
static hipCtx_t top(void)
{
	const struct hip_thread_extras *extras = hip_thread_extras();

	if (!extras || !extras->context_count)
		return NULL;
	return context_of(extras->contexts[extras->context_count - 1]);
}

static hipError_t pop(hipCtx_t *context)
{
	if (!top())
		return hipErrorInvalidContext;
	if (context)
		*context = top();
	hip_thread_extras()->context_count--;
	if (top())
		hip_thread.device = ordinal_of(top());
	return hipSuccess;
}

static hipError_t create(hipCtx_t *context, unsigned int flags, int ordinal)
{
	if (!context || !femur_device_at(ordinal))
		return hipErrorInvalidValue;

	hipError_t error = hip_set_context_flags(femur_device_at(ordinal), flags);

	*context = context_of(ordinal);
	return error ? error : push(*context);
}

static hipError_t destroy(hipCtx_t context)
{
	if (ordinal_of(context) < 0)
		return hipErrorInvalidValue;
	return top() == context ? pop(NULL) : hipSuccess;
}

static hipError_t replace(hipCtx_t context)
{
	if (context && ordinal_of(context) < 0)
		return hipErrorInvalidContext;
	pop(NULL);
	return context ? push(context) : hipSuccess;
}

hipError_t hipCtxCreate(hipCtx_t *ctx, unsigned int flags, hipDevice_t device)
{
	return WITH_GPU(create(ctx, flags, device));
}

hipError_t hipCtxDestroy(hipCtx_t ctx)
{
	return WITH_GPU(destroy(ctx));
}

hipError_t hipCtxPushCurrent(hipCtx_t ctx)
{
	return WITH_GPU(push(ctx));
}

hipError_t hipCtxPopCurrent(hipCtx_t *ctx)
{
	return WITH_GPU(pop(ctx));
}

hipError_t hipCtxSetCurrent(hipCtx_t ctx)
{
	return WITH_GPU(replace(ctx));
}

hipError_t hipCtxGetCurrent(hipCtx_t *ctx)
{
	return WITH_GPU(STORE_OUT(ctx, context_of(hip_thread.device)));
}

hipError_t hipCtxGetApiVersion(hipCtx_t ctx, unsigned int *version)
{
	return WITH_GPU(ctx && ordinal_of(ctx) < 0 ? hipErrorInvalidContext
						   : STORE_OUT(version, ABI_VERSION));
}

hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned int flags)
{
	return WITH_GPU(ordinal_of(peer) < 0 ? hipErrorInvalidContext
					     : hipDeviceEnablePeerAccess(ordinal_of(peer), flags));
}

hipError_t hipCtxDisablePeerAccess(hipCtx_t peer)
{
	return WITH_GPU(ordinal_of(peer) < 0 ? hipErrorInvalidContext
					     : hipDeviceDisablePeerAccess(ordinal_of(peer)));
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *ctx, hipDevice_t device)
{
	return WITH_DEVICE(device, STORE_OUT(ctx, context_of(device)));
}

/* As in AMD's runtime, neither of the next two destroys the primary context or anything in it. */

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device)
{
	return WITH_DEVICE(device, hipSuccess);
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device)
{
	return WITH_DEVICE(device, hipSuccess);
}

static hipError_t get_state(const struct femur_device *device, unsigned int *flags, int *active)
{
	if (flags)
		*flags = hip_device_flags(device);
	if (active)
		*active = femur_device_has_queues(device) || femur_memory_used(device);
	return hipSuccess;
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned int *flags, int *active)
{
	return WITH_DEVICE(device, get_state(femur_device_at(device), flags, active));
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned int flags)
{
	(void)flags;
	/* AMD's runtime counts the primary context as in use from the start. */
	return WITH_DEVICE(device, hipErrorContextAlreadyInUse);
}
