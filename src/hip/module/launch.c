#include "hip/graph/capture.h"
#include "hip/module/function.h"
#include "hip/thread.h"

/* <<<...>>> pushes its configuration, evaluates the arguments (which may launch), and pops it. */
static HIP_THREAD_LOCAL struct hip_call_configuration outermost;
static HIP_THREAD_LOCAL unsigned depth;

static FEMUR_COLD struct hip_call_configuration *nested_configuration(void)
{
	struct hip_thread_extras *extras = hip_thread_extras();

	return extras && depth <= HIP_MAX_NESTING ? &extras->configurations[depth - 1] : NULL;
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, hipStream_t stream)
{
	struct hip_call_configuration *top = likely(!depth) ? &outermost : nested_configuration();

	if (unlikely(!top))
		return REPORT(hipErrorOutOfMemory);
	*top = (struct hip_call_configuration){ grid, block, shared_size, stream };
	depth++;
	return hipSuccess;
}

hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size,
				     hipStream_t *stream)
{
	static const struct hip_call_configuration none;
	const struct hip_call_configuration *top = &none;

	if (likely(depth))
		top = likely(!--depth) ? &outermost : nested_configuration();
	*grid = top->grid;
	*block = top->block;
	*shared_size = top->shared_bytes;
	*stream = top->stream;
	return likely(top != &none) ? hipSuccess : REPORT(hipErrorMissingConfiguration);
}

/* Only the launch is set: clearing the rest of the operation would cost more than it does. */
static inline void describe(struct femur_operation *operation, dim3 grid, dim3 block,
			    size_t shared_bytes, void **arguments)
{
	operation->kind = FEMUR_OPERATION_LAUNCH;
	operation->launch = (struct femur_launch){
		.blocks = { grid.x, grid.y, grid.z },
		.threads = { block.x, block.y, block.z },
		.shared_bytes = shared_bytes,
		.arguments = arguments,
	};
}

static inline hipError_t launch_registered(const void *function, struct femur_operation *operation,
					   hipStream_t handle)
{
	struct femur_stream *stream = hip_stream(handle);
	struct femur_kernel *kernel;

	if (unlikely(!stream))
		return hipErrorContextIsDestroyed;

	hipError_t error = hip_find_kernel(function, stream->device, &kernel);

	if (unlikely(error))
		return error;
	operation->launch.kernel = kernel;
	return hip_submit(stream, operation, &(struct hip_origin){ .function = function });
}

hipError_t hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
			   size_t shared_size, hipStream_t stream)
{
	struct femur_operation operation;

	describe(&operation, grid, block, shared_size, args);
	return WITH_GPU(launch_registered(function, &operation, stream));
}

static inline hipError_t launch_loaded(hipFunction_t function, struct femur_operation *operation,
				       hipStream_t handle, void **extra)
{
	struct femur_stream *stream = hip_stream(handle);
	struct femur_kernel *kernel;

	if (unlikely(!stream))
		return hipErrorContextIsDestroyed;

	hipError_t error = hip_loaded_kernel(function, stream->device, &kernel);

	if (unlikely(error))
		return error;
	if (extra && !hip_read_extra(extra, &operation->launch))
		return hipErrorInvalidValue;
	operation->launch.kernel = kernel;
	error = hip_submit(stream, operation, &(struct hip_origin){ .function = function });
	/* The module API has one code for every bad shape. */
	return unlikely(error == hipErrorInvalidConfiguration) ? hipErrorInvalidValue : error;
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
				 unsigned int grid_z, unsigned int block_x, unsigned int block_y,
				 unsigned int block_z, unsigned int shared_size, hipStream_t stream,
				 void **args, void **extra)
{
	struct femur_operation operation;

	describe(&operation, (dim3){ grid_x, grid_y, grid_z }, (dim3){ block_x, block_y, block_z },
		 shared_size, args);
	return WITH_GPU(launch_loaded(function, &operation, stream, extra));
}

hipError_t hipLaunchKernel_spt(const void *function, dim3 grid, dim3 block, void **args,
			       size_t shared_size, hipStream_t stream)
{
	return hipLaunchKernel(function, grid, block, args, shared_size, hip_own(stream));
}
