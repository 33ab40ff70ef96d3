/* What the many ways to launch have in common. */
#ifndef FEMUR_HIP_MODULE_LAUNCH_H
#define FEMUR_HIP_MODULE_LAUNCH_H

#include "hip/module/function.h"
#include "launch/fast.h"

/* What a kernel node keeps beside its launch, for the functions that read it back. */
struct hip_kernel_params {
	const void *function; /* It is the stub's address, or the hipFunction_t. */
	struct hip_kernel_attributes {
		hipAccessPolicyWindow window;
		int cooperative, priority;
	} attributes;
};

/* It points into itself, so it must not be moved. */
struct hip_launch {
	struct femur_operation operation;
	struct hip_kernel_params params;
	struct femur_stream *stream;
};

/*
 * Sets only the fields that a launch reads. Clearing the whole operation would slow every launch.
 */
static inline struct femur_launch *hip_describe_launch(struct hip_launch *launch,
						       const void *function, dim3 grid, dim3 block,
						       size_t shared_bytes, void **arguments)
{
	launch->params = (struct hip_kernel_params){ .function = function };
	launch->operation.api_params = &launch->params;
	launch->operation.api_params_bytes = sizeof(launch->params);
	launch->operation.completion = FEMUR_ASYNCHRONOUS;
	launch->operation.kind = FEMUR_OPERATION_LAUNCH;
	launch->operation.launch = (struct femur_launch){
		.blocks = { grid.x, grid.y, grid.z },
		.threads = { block.x, block.y, block.z },
		.shared_bytes = shared_bytes,
		.arguments = arguments,
	};
	return &launch->operation.launch;
}

/*
 * Finds the stream and the kernel. `by_handle` is true for the calls that take only a
 * hipFunction_t.
 */
static inline hipError_t hip_resolve_launch(struct hip_launch *launch, bool by_handle,
					    hipStream_t stream, void **extra)
{
	const void *function = launch->params.function;
	struct femur_kernel *kernel;

	launch->stream = hip_stream(stream);
	if (unlikely(!launch->stream))
		return (by_handle ? ABI_TELLS_MODULE_ERRORS_APART
				  : launch->params.attributes.cooperative)
			       ? hipErrorContextIsDestroyed
			       : hipErrorInvalidValue;
	if (unlikely(launch->stream->detached))
		return hipErrorStreamDetached;

	struct femur_device *device = launch->stream->device;
	hipError_t error = by_handle ? hip_loaded_kernel((hipFunction_t)function, device, &kernel)
				     : hip_find_kernel(function, device, &kernel);

	if (unlikely(error))
		return error;
	launch->operation.launch.kernel = kernel;
	if (extra && !hip_read_extra(extra, &launch->operation.launch))
		return hipErrorInvalidValue;
	return hipSuccess;
}

static inline hipError_t hip_launch(struct hip_launch *launch, bool by_handle, hipStream_t stream,
				    void **extra)
{
	hipError_t error = hip_resolve_launch(launch, by_handle, stream, extra);

	return unlikely(error) ? error : hip_submit(launch->stream, &launch->operation);
}

/* Launches on the fast path. If that cannot be, it returns false, having done nothing. */
bool hip_launch_fast(hipFunction_t function, const struct femur_shape *shape, hipStream_t handle,
		     void **args, void **extra);

/* The module API reports every bad grid or block as hipErrorInvalidValue. */
static inline hipError_t hip_as_module_error(hipError_t error)
{
	return unlikely(error == hipErrorInvalidConfiguration) ? hipErrorInvalidValue : error;
}

#endif
