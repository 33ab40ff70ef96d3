#include "launch/cooperative.h"

#include "hostcall/hostcall.h"
#include "launch/dispatch.h"
#include "launch/state.h"
#include "queue/deferred.h"

/*
 * On other GPUs, the device library counts the blocks in memory (clr, rocsettings.cpp). Every clang
 * that can build Femur knows all of these GPUs, so the built-in kernel for the barrier exists.
 */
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

enum femur_status femur_cooperative_prepare(struct femur_stream *stream,
					    const struct femur_launch *launch)
{
	struct femur_device *device = stream->device;
	const struct femur_kernel *builtin;
	struct femur_stream *cooperative;

	femur_mutex_lock(&device->launch->cooperative_lock);

	enum femur_status status = femur_stream_cooperative(stream, &cooperative);

	femur_mutex_unlock(&device->launch->cooperative_lock);
	if (!status && has_global_barrier(&device->info))
		status = femur_launch_builtin(device, FEMUR_BUILTIN_START_BARRIER, &builtin);
	/* This is the device's one cooperative queue, so it needs no lock. */
	return status
		       ?: femur_hostcall_prepare(femur_queue_hardware(cooperative->queue),
						 launch->kernel);
}

enum femur_status femur_cooperative_start(struct femur_stream *stream,
					  const struct femur_launch *launch, struct femur_grid grid,
					  void *printf_buffer, struct femur_fence **out_end)
{
	const struct femur_launch_extras extras = { &grid, sizeof(grid), printf_buffer };
	struct femur_device *device = stream->device;
	struct femur_stream *cooperative = stream->cooperative;
	struct femur_fence *start;
	enum femur_status status = femur_stream_fence(stream, &start);

	if (status)
		return status;
	grid.blocks = femur_size_product(launch->blocks);
	femur_mutex_lock(&device->launch->cooperative_lock);
	femur_deferred_queue_begin_sequence(cooperative->queue);
	status = femur_stream_await(cooperative, start);
	if (!status && has_global_barrier(&device->info))
		status = start_global_barrier(cooperative, grid.blocks);
	if (!status)
		status = femur_dispatch(cooperative, launch, &extras, out_end);
	femur_deferred_queue_end_sequence(cooperative->queue);
	femur_mutex_unlock(&device->launch->cooperative_lock);
	femur_fence_release(start);
	return status;
}

enum femur_status femur_cooperative_launch(struct femur_stream *stream,
					   const struct femur_launch *launch, void *printf_buffer)
{
	struct femur_fence *end = NULL;

	return femur_cooperative_prepare(stream, launch) ?: femur_cooperative_start(stream, launch, (struct femur_grid){ 0 }, printf_buffer,
				       &end)
		       ?: femur_stream_await_started(stream, end);
}
