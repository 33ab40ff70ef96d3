/* AMD's own launches: with events, in any order, and with a grid that is counted in threads. */
#include "hip/module/launch.h"

struct launch_options {
	hipEvent_t start, stop;
	unsigned flags;
};

static hipError_t find_event(hipEvent_t handle, const struct femur_stream *stream,
			     struct femur_event **out_event)
{
	*out_event = femur_handles_find(&femur_events, handle);
	if (handle && !*out_event)
		return hipErrorInvalidValue;
	if (handle && (*out_event)->device != stream->device)
		return femur_fail(hipErrorInvalidHandle, "the event is not of the stream's device");
	return hipSuccess;
}

/*
 * Launches between two optional events. The launch is checked first, so that a refused one records
 * nothing.
 */
static hipError_t submit_between(struct hip_launch *launch, struct launch_options options)
{
	struct femur_stream *stream = launch->stream;
	struct femur_event *start, *stop;
	hipError_t error = find_event(options.start, stream, &start);

	launch->operation.launch.any_order = options.flags & hipExtAnyOrderLaunch;
	if (!error)
		error = find_event(options.stop, stream, &stop);
	/* The stop event then needs no packet of its own. */
	launch->operation.launch.carries_fence =
		options.stop && !launch->operation.launch.any_order;
	if (!error && start)
		error = hip_translate(femur_launch_check(&launch->operation.launch));
	if (!error && start)
		error = hip_translate(femur_submit_event(stream, start, FEMUR_NODE_RECORD, false));
	if (!error)
		error = hip_submit(stream, &launch->operation);
	return !error && stop
		       ? hip_translate(femur_submit_event(stream, stop, FEMUR_NODE_RECORD, false))
		       : error;
}

static hipError_t launch_in_blocks(struct hip_launch *launch, hipStream_t stream,
				   struct launch_options options)
{
	hipError_t error = hip_resolve_launch(launch, false, stream, NULL);

	return error ? error : submit_between(launch, options);
}

hipError_t hipExtLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
			      size_t shared_size, hipStream_t stream, hipEvent_t start,
			      hipEvent_t stop, int flags)
{
	struct hip_launch launch;

	hip_describe_launch(&launch, function, grid, block, shared_size, args);
	return WITH_GPU(
		launch_in_blocks(&launch, stream, (struct launch_options){ start, stop, flags }));
}

/*
 * Converts `blocks` from a count of threads to one of blocks. A block shrinks to fit a smaller
 * grid.
 */
static hipError_t divide_grid(struct femur_launch *launch)
{
	struct femur_launch one = *launch;
	bool shrunk = false, partial = false;

	for (int i = 0; i < 3; i++) {
		uint32_t total = launch->blocks[i], threads = MIN(launch->threads[i], total);

		shrunk |= threads != launch->threads[i];
		one.blocks[i] = 1;
		launch->threads[i] = threads;
		launch->blocks[i] = threads ? total / threads : 0;
		launch->remainder[i] = threads ? total % threads : 0;
		partial |= launch->remainder[i] != 0;
	}
	if (partial && launch->kernel->uniform_blocks)
		return femur_fail(hipErrorInvalidValue,
				  "%s is built for whole blocks; see -fno-offload-uniform-block",
				  launch->kernel->name);
	/* The block's size must also have been valid before it shrank. */
	return shrunk ? hip_translate(femur_launch_check(&one)) : hipSuccess;
}

static hipError_t launch_in_threads(struct hip_launch *launch, hipStream_t stream, void **extra,
				    struct launch_options options)
{
	hipError_t error = hip_resolve_launch(launch, true, stream, extra);

	if (!error)
		error = divide_grid(&launch->operation.launch);
	if (!error)
		error = submit_between(launch, options);
	return ABI_TELLS_MODULE_ERRORS_APART ? error : hip_as_module_error(error);
}

hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t global_x, uint32_t global_y,
				    uint32_t global_z, uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_size, hipStream_t stream,
				    void **args, void **extra, hipEvent_t start, hipEvent_t stop,
				    uint32_t flags)
{
	struct hip_launch launch;

	if (likely(!start && !stop && !flags && block_x && block_y && block_z)) {
		const struct femur_shape shape = {
			{ global_x / block_x, global_y / block_y, global_z / block_z },
			{ block_x, block_y, block_z },
			shared_size,
		};

		if (!(global_x % block_x | global_y % block_y | global_z % block_z) &&
		    hip_launch_fast(function, &shape, stream, args, extra))
			return REPORT(hipSuccess);
	}

	hip_describe_launch(&launch, function, (dim3){ global_x, global_y, global_z },
			    (dim3){ block_x, block_y, block_z }, shared_size, args);
	return WITH_GPU(launch_in_threads(&launch, stream, extra,
					  (struct launch_options){ start, stop, flags }));
}

hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t global_x, uint32_t global_y,
				    uint32_t global_z, uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_size, hipStream_t stream,
				    void **args, void **extra, hipEvent_t start, hipEvent_t stop)
{
	return hipExtModuleLaunchKernel(function, global_x, global_y, global_z, block_x, block_y,
					block_z, shared_size, stream, args, extra, start, stop, 0);
}

/* hip_impl::hipLaunchKernelGGLImpl, which the headers of the HCC compiler called. */
FEMUR_API void hip_launch_for_hcc(
	const void *function, const dim3 *grid, const dim3 *block, uint32_t shared_size,
	hipStream_t stream,
	void **extra) __asm__("_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv");

void hip_launch_for_hcc(const void *function, const dim3 *grid, const dim3 *block,
			uint32_t shared_size, hipStream_t stream, void **extra)
{
	struct hip_launch launch;

	hip_describe_launch(&launch, function, *grid, *block, shared_size, NULL);
	WITH_GPU(hip_launch(&launch, false, stream, extra));
}
