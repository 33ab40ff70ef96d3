#include "stream/launch.h"

#include "hip/thread.h"
#include "module/registry.h"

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

static inline hipError_t launch_registered(const void *function, struct femur_launch *launch,
					   hipStream_t handle)
{
	struct femur_stream *stream = hip_stream(handle);
	struct femur_kernel *kernel;

	if (unlikely(!stream))
		return hipErrorContextIsDestroyed;

	enum femur_status status = femur_registry_kernel(function, stream->device, &kernel);

	if (unlikely(status))
		return hip_translate_as(status, FEMUR_NO_SYMBOL, hipErrorInvalidDeviceFunction);
	launch->kernel = kernel;
	return hip_translate(femur_stream_launch(stream, launch));
}

hipError_t hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
			   size_t shared_size, hipStream_t stream)
{
	struct femur_launch launch = {
		.blocks = { grid.x, grid.y, grid.z },
		.threads = { block.x, block.y, block.z },
		.shared_bytes = shared_size,
		.arguments = args,
	};

	return WITH_GPU(launch_registered(function, &launch, stream));
}

/* `extra` is a list of keys and values that gives the arguments as one buffer. */
static bool read_extra(void *const *extra, struct femur_launch *launch)
{
	const size_t *size = NULL;

	for (; *extra != HIP_LAUNCH_PARAM_END && *extra; extra += 2) {
		if (*extra == HIP_LAUNCH_PARAM_BUFFER_POINTER)
			launch->data = extra[1];
		else if (*extra == HIP_LAUNCH_PARAM_BUFFER_SIZE)
			size = extra[1];
		else
			return false;
	}
	launch->data_bytes = size && launch->data ? *size : 0;
	return !launch->arguments && (size || !launch->data);
}

static inline hipError_t launch_loaded(hipFunction_t function, struct femur_launch *launch,
				       hipStream_t handle, void **extra)
{
	struct femur_stream *stream = hip_stream(handle);

	launch->kernel = femur_handles_find(&femur_kernels, function);
	if (unlikely(!launch->kernel))
		return hipErrorInvalidHandle;
	if (unlikely(!stream))
		return hipErrorContextIsDestroyed;
	if (unlikely(launch->kernel->device != stream->device))
		return femur_fail(hipErrorInvalidDevice, "%s is loaded on device %d, not on %d",
				  launch->kernel->name, launch->kernel->device->ordinal,
				  stream->device->ordinal);
	if (extra && !read_extra(extra, launch))
		return hipErrorInvalidValue;

	enum femur_status status = femur_stream_launch(stream, launch);

	/* The module API has one code for every bad shape. */
	if (unlikely(status == FEMUR_BAD_GRID || status == FEMUR_BAD_BLOCK))
		return hipErrorInvalidValue;
	return hip_translate(status);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
				 unsigned int grid_z, unsigned int block_x, unsigned int block_y,
				 unsigned int block_z, unsigned int shared_size, hipStream_t stream,
				 void **args, void **extra)
{
	struct femur_launch launch = {
		.blocks = { grid_x, grid_y, grid_z },
		.threads = { block_x, block_y, block_z },
		.shared_bytes = shared_size,
		.arguments = args,
	};

	return WITH_GPU(launch_loaded(function, &launch, stream, extra));
}

hipError_t hipLaunchKernel_spt(const void *function, dim3 grid, dim3 block, void **args,
			       size_t shared_size, hipStream_t stream)
{
	return hipLaunchKernel(function, grid, block, args, shared_size, hip_own(stream));
}
