/* Creating, describing and waiting for streams. */
#include "hip/entry.h"
#include "runtime/execution_context.h"

/* HIP counts priorities from -1, the highest, to 1. */
#define HIP_PRIORITY(priority) ((int)(priority)-FEMUR_PRIORITY_NORMAL)
#define GREATEST HIP_PRIORITY(FEMUR_PRIORITY_HIGH)
#define LEAST HIP_PRIORITY(FEMUR_PRIORITY_LOW)

static hipError_t get_priority_range(int *least, int *greatest)
{
	if (least)
		*least = LEAST;
	if (greatest)
		*greatest = GREATEST;
	return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest)
{
	return WITH_GPU(get_priority_range(least, greatest));
}

static hipError_t create_in(hipStream_t *handle, const struct femur_partition *partition,
			    struct femur_execution_context *context, unsigned int flags,
			    int priority)
{
	struct femur_stream *stream;

	if (!handle || flags > hipStreamNonBlocking)
		return hipErrorInvalidValue;

	enum femur_status status = femur_create_stream(
		partition, context, flags ? FEMUR_STREAM_INDEPENDENT : FEMUR_STREAM_BLOCKING,
		FEMUR_PRIORITY_NORMAL + MIN(MAX(priority, GREATEST), LEAST), &stream);

	return status ? hip_translate(status) : STORE_OUT(handle, (hipStream_t)stream);
}

hipError_t hipExecutionCtxStreamCreate(hipStream_t *stream, hipExecutionCtx_t handle,
				       unsigned int flags, int priority)
{
	struct femur_execution_context *context =
		femur_handles_find(&femur_execution_contexts, handle);

	return WITH_GPU(context ? create_in(stream, &context->partition, context, flags, priority)
				: hipErrorInvalidValue);
}

static hipError_t create(hipStream_t *handle, unsigned int flags, int priority)
{
	return create_in(handle, &(struct femur_partition){ .device = hip_device() }, NULL, flags,
			 priority);
}

hipError_t hipStreamCreate(hipStream_t *stream)
{
	return WITH_GPU(create(stream, hipStreamDefault, 0));
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned int flags)
{
	return WITH_GPU(create(stream, flags, 0));
}

hipError_t hipStreamCreateWithPriority(hipStream_t *stream, unsigned int flags, int priority)
{
	return WITH_GPU(create(stream, flags, priority));
}

static hipError_t create_masked(hipStream_t *handle, uint32_t words, const uint32_t *wanted)
{
	struct femur_partition partition = { .device = hip_device() };

	if (!handle)
		return hipErrorInvalidHandle;
	if (!words || !wanted)
		return hipErrorInvalidValue;
	for (uint32_t bit = 0; bit / 32 < words && bit < femur_device_mask_bits(hip_device());
	     bit++)
		partition.mask[bit / 32] |= wanted[bit / 32] & 1u << bit % 32;
	return create_in(handle, &partition, NULL, hipStreamDefault, 0);
}

hipError_t hipExtStreamCreateWithCUMask(hipStream_t *stream, uint32_t words, const uint32_t *mask)
{
	return WITH_GPU(create_masked(stream, words, mask));
}

static hipError_t get_mask(const struct femur_stream *stream, uint32_t words, uint32_t *mask)
{
	if (!stream)
		return hipErrorContextIsDestroyed;

	const uint32_t needed = DIVIDE_UP(femur_device_mask_bits(stream->device), 32);
	const struct femur_queue_traits traits = femur_stream_traits(stream);
	uint32_t granted[FEMUR_CU_MASK_WORDS];

	if (!mask || words < needed)
		return hipErrorInvalidValue;
	femur_device_cu_mask(stream->device, traits.mask, granted);
	memcpy(mask, granted, needed * sizeof(*mask));
	return hipSuccess;
}

hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask)
{
	return WITH_GPU(get_mask(hip_stream(stream), words, mask));
}

static hipError_t destroy(hipStream_t handle)
{
	struct femur_stream *stream = femur_handles_find(&femur_streams, handle);

	if (!handle || handle == hipStreamLegacy || handle == hipStreamPerThread)
		return hipErrorInvalidHandle;
	return stream ? hip_translate(femur_destroy_stream(stream)) : hipErrorContextIsDestroyed;
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
	return WITH_GPU(destroy(stream));
}

static hipError_t finish(struct femur_stream *stream, bool block)
{
	return ON_STREAM(stream, hip_translate(femur_synchronize_stream(stream, block)));
}

hipError_t hipStreamQuery(hipStream_t stream)
{
	return WITH_GPU(finish(hip_stream(stream), false));
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
	return WITH_GPU(finish(hip_stream(stream), true));
}

/* Sets the variable `stream` from the handle, and then stores `value` through `pointer`. */
#define STORE_OF_STREAM(handle, pointer, value) \
	WITH_GPU((stream = hip_stream(handle)) ? STORE_OUT(pointer, value) \
					       : hipErrorContextIsDestroyed)

hipError_t hipStreamGetFlags(hipStream_t handle, unsigned int *flags)
{
	const struct femur_stream *stream;

	return STORE_OF_STREAM(handle, handle ? flags : NULL,
			       stream->kind == FEMUR_STREAM_INDEPENDENT ? hipStreamNonBlocking : 0);
}

hipError_t hipStreamGetPriority(hipStream_t handle, int *priority)
{
	const struct femur_stream *stream;

	return STORE_OF_STREAM(handle, priority, HIP_PRIORITY(stream->priority));
}

hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t *device)
{
	const struct femur_stream *stream;

	return STORE_OF_STREAM(handle, device, stream->device->ordinal);
}

hipError_t hipStreamGetId(hipStream_t handle, unsigned long long *id)
{
	const struct femur_stream *stream;

	return STORE_OF_STREAM(handle, id, stream->id);
}

static hipSynchronizationPolicy policy_of(const struct femur_stream *stream)
{
	return stream->wait_policy ? stream->wait_policy : hipSyncPolicyAuto;
}

static hipError_t get_attribute(const struct femur_stream *stream, hipLaunchAttributeID attribute,
				hipLaunchAttributeValue *value)
{
	if (!stream)
		return hipErrorInvalidHandle;
	if (value && attribute == hipLaunchAttributeSynchronizationPolicy)
		value->syncPolicy = policy_of(stream);
	else if (value && attribute == hipLaunchAttributePriority)
		value->priority = HIP_PRIORITY(stream->priority);
	else
		return hipErrorInvalidValue;
	return hipSuccess;
}

hipError_t hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
				 hipLaunchAttributeValue *value)
{
	return WITH_GPU(get_attribute(hip_stream(stream), attribute, value));
}

static hipError_t set_policy(struct femur_stream *stream, hipSynchronizationPolicy policy)
{
	if (!stream)
		return hipErrorInvalidHandle;
	if (stream->capture)
		return hipErrorStreamCaptureUnsupported;
	if (policy < hipSyncPolicyAuto || policy > hipSyncPolicyBlockingSync)
		return hipErrorInvalidValue;
	stream->wait_policy = policy;
	stream->waits_asleep = policy == hipSyncPolicyBlockingSync;
	return hipSuccess;
}

hipError_t hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
				 const hipLaunchAttributeValue *value)
{
	return WITH_GPU(value && attribute == hipLaunchAttributeSynchronizationPolicy
				? set_policy(hip_stream(stream), value->syncPolicy)
				: hipErrorInvalidValue);
}

hipError_t hipStreamCopyAttributes(hipStream_t dst, hipStream_t src)
{
	const struct femur_stream *from;

	return WITH_GPU((from = hip_stream(src)) ? set_policy(hip_stream(dst), policy_of(from))
						 : hipErrorInvalidHandle);
}

int hipGetStreamDeviceId(hipStream_t handle)
{
	const struct femur_stream *stream = femur_start() ? NULL : hip_stream(handle);

	return stream ? stream->device->ordinal : -1;
}
