/* Host functions in a stream. */
#include <stdlib.h>

#include "hip/entry.h"

static hipError_t call(struct femur_stream *stream, hipHostFn_t function, void *data)
{
	const struct femur_operation operation = { .kind = FEMUR_OPERATION_HOST_FUNCTION,
						   .call = { .function = function, .data = data } };

	if (!function)
		return hipErrorInvalidValue;
	return ON_STREAM(stream, hip_submit(stream, &operation));
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void *user_data)
{
	return WITH_GPU(call(hip_stream(stream), function, user_data));
}

struct callback {
	hipStreamCallback_t function;
	hipStream_t handle;
	const struct femur_device *device;
	void *data;
};

static void run_callback(void *data)
{
	struct callback callback = *(struct callback *)data;

	free(data);
	callback.function(callback.handle, hip_translate(femur_device_fault(callback.device)),
			  callback.data);
}

static hipError_t add_callback(hipStream_t handle, hipStreamCallback_t function, void *data,
			       unsigned int flags)
{
	struct femur_stream *stream = hip_stream(handle);

	if (!function || flags)
		return hipErrorInvalidValue;

	/* A callback runs only once, so it cannot be captured into a graph. */
	hipError_t error = ON_STREAM(stream, hip_check_direct_work(stream));

	if (error)
		return error;

	struct callback *callback = malloc(sizeof(*callback));

	if (!callback)
		return hipErrorOutOfMemory;
	*callback = (struct callback){ function, handle, stream->device, data };

	enum femur_status status = femur_stream_add_host_function(
		stream,
		&(struct femur_host_function){ .function = run_callback, .data = callback });

	if (status)
		free(callback);
	return hip_translate(status);
}

hipError_t hipStreamAddCallback(hipStream_t stream, hipStreamCallback_t callback, void *user_data,
				unsigned int flags)
{
	return WITH_GPU(add_callback(stream, callback, user_data, flags));
}
