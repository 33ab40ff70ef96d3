#include "launch/cooperative.h"

#include "hostcall/hostcall.h"
#include "launch/dispatch.h"

/* On other GPUs, the device library counts the blocks in memory (clr, rocsettings.cpp). */
static bool has_global_barrier(const struct femur_device_info *info)
{
	return info->major < 11 && !femur_is_cdna3_or_4(info);
}

static enum femur_status start_global_barrier(struct femur_stream *stream, uint32_t blocks)
{
	uint32_t others = blocks - 1;
	struct femur_launch launch = {
		.blocks = { 1, 1, 1 },
		.threads = { 1, 1, 1 },
		.arguments = (void *[]){ &others },
	};

	return femur_launch_builtin(stream->device, FEMUR_BUILTIN_START_BARRIER, &launch.kernel)
		       ?: femur_dispatch(stream, &launch, NULL, NULL);
}

enum femur_status femur_cooperative_prepare(const struct femur_launch *launch)
{
	struct femur_device *device = launch->kernel->device;
	const struct femur_kernel *builtin;
	struct femur_stream *shared;
	enum femur_status status = femur_stream_cooperative(device, &shared);

	if (!status && has_global_barrier(&device->info))
		status = femur_launch_builtin(device, FEMUR_BUILTIN_START_BARRIER, &builtin);
	return status ?: femur_hostcall_prepare(shared->queue, launch->kernel);
}

enum femur_status femur_cooperative_start(struct femur_stream *stream,
					  const struct femur_launch *launch, struct femur_grid grid,
					  void *printf_buffer, struct femur_fence **out_end)
{
	const struct femur_launch_extras extras = { &grid, sizeof(grid), printf_buffer };
	struct femur_device *device = stream->device;
	struct femur_stream *shared, *used;
	struct femur_fence *start = NULL;
	enum femur_status status = femur_stream_cooperative(device, &shared)
					   ?: femur_stream_fence(stream, false, &start);

	if (status)
		return status;
	grid.blocks = femur_size_product(launch->blocks);
	used = shared;
	/* All streams share the queue, so a launch that has to wait for the host does so elsewhere.
	 */
	if (femur_fence_waits_for_host(start) &&
	    (status = femur_stream_create_deferred(device, true, &used))) {
		femur_fence_release(start);
		return status;
	}

	femur_queue_begin_sequence(shared->queue);
	status = femur_stream_await(used, start);
	if (!status && has_global_barrier(&device->info))
		status = start_global_barrier(used, grid.blocks);
	if (!status)
		status = femur_dispatch(used, launch, &extras, out_end);
	femur_queue_end_sequence(shared->queue);
	if (used != shared)
		femur_stream_destroy(used);
	femur_fence_release(start);
	return status;
}

enum femur_status femur_cooperative_launch(struct femur_stream *stream,
					   const struct femur_launch *launch, void *printf_buffer)
{
	struct femur_fence *end = NULL;

	return femur_cooperative_start(stream, launch, (struct femur_grid){ 0 }, printf_buffer,
				       &end)
		       ?: femur_stream_await_started(stream, end);
}
