#include "hip/entry.h"

/* HIP counts priorities from -1, the highest, to 1. */
#define HIP_PRIORITY(priority) ((int)(priority)-FEMUR_PRIORITY_NORMAL)
#define GREATEST HIP_PRIORITY(FEMUR_PRIORITY_HIGH)
#define LEAST HIP_PRIORITY(FEMUR_PRIORITY_LOW)

static hipError_t give_priority_range(int *least, int *greatest)
{
	if (least)
		*least = LEAST;
	if (greatest)
		*greatest = GREATEST;
	return hipSuccess;
}

hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest)
{
	return WITH_GPU(give_priority_range(least, greatest));
}

static hipError_t create(hipStream_t *handle, unsigned int flags, int priority)
{
	struct femur_stream *stream;

	if (!handle || flags > hipStreamNonBlocking)
		return hipErrorInvalidValue;

	enum femur_status status = femur_stream_create(
		hip_device(), flags ? FEMUR_STREAM_INDEPENDENT : FEMUR_STREAM_BLOCKING,
		FEMUR_PRIORITY_NORMAL + MIN(MAX(priority, GREATEST), LEAST), &stream);

	return status ? hip_translate(status) : GIVE(handle, (hipStream_t)stream);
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

static hipError_t destroy(hipStream_t handle)
{
	struct femur_stream *stream = femur_handles_find(&femur_streams, handle);

	if (!handle || handle == hipStreamLegacy || handle == hipStreamPerThread)
		return hipErrorInvalidHandle;
	return stream ? hip_translate(femur_stream_destroy(stream)) : hipErrorContextIsDestroyed;
}

hipError_t hipStreamDestroy(hipStream_t stream)
{
	return WITH_GPU(destroy(stream));
}

static hipError_t finish(struct femur_stream *stream, bool block)
{
	return stream ? hip_translate(femur_stream_finish(stream, block))
		      : hipErrorContextIsDestroyed;
}

hipError_t hipStreamQuery(hipStream_t stream)
{
	return WITH_GPU(finish(hip_stream(stream), false));
}

hipError_t hipStreamSynchronize(hipStream_t stream)
{
	return WITH_GPU(finish(hip_stream(stream), true));
}

/* Gives `value`, an expression in `stream`, through `pointer`. */
#define GIVE_OF_STREAM(handle, pointer, value) \
	WITH_GPU((stream = hip_stream(handle)) ? GIVE(pointer, value) : hipErrorContextIsDestroyed)

hipError_t hipStreamGetFlags(hipStream_t handle, unsigned int *flags)
{
	const struct femur_stream *stream;

	return GIVE_OF_STREAM(handle, flags,
			      stream->kind == FEMUR_STREAM_INDEPENDENT ? hipStreamNonBlocking : 0);
}

hipError_t hipStreamGetPriority(hipStream_t handle, int *priority)
{
	const struct femur_stream *stream;

	return GIVE_OF_STREAM(handle, priority, HIP_PRIORITY(stream->priority));
}

hipError_t hipStreamGetDevice(hipStream_t handle, hipDevice_t *device)
{
	const struct femur_stream *stream;

	return GIVE_OF_STREAM(handle, device, stream->device->ordinal);
}

int hipGetStreamDeviceId(hipStream_t handle)
{
	const struct femur_stream *stream = femur_start() ? NULL : hip_stream(handle);

	return stream ? stream->device->ordinal : -1;
}

hipError_t hipStreamQuery_spt(hipStream_t stream)
{
	return hipStreamQuery(hip_own(stream));
}

hipError_t hipStreamSynchronize_spt(hipStream_t stream)
{
	return hipStreamSynchronize(hip_own(stream));
}

hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned int *flags)
{
	return hipStreamGetFlags(hip_own(stream), flags);
}

hipError_t hipStreamGetPriority_spt(hipStream_t stream, int *priority)
{
	return hipStreamGetPriority(hip_own(stream), priority);
}
