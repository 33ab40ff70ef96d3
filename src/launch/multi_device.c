#include "launch/multi_device.h"

#include "hostcall/printf_buffer.h"
#include "launch/check.h"
#include "launch/cooperative.h"
#include "launch/dispatch.h"
#include "memory/memory.h"

/* Cooperative launches share one barrier, so each starts only when the last one has ended. */
static struct femur_mutex lock = FEMUR_LOCK(MULTI_DEVICE_LAUNCH);
static void *barrier;
static struct femur_fence *last_ends[FEMUR_MAX_DEVICES];

static enum femur_status await_all(struct femur_stream *stream, struct femur_fence *const *fences,
				   unsigned count)
{
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < count && !status; i++)
		status = femur_stream_await(stream, fences[i]);
	return status;
}

static void release_all(struct femur_fence **fences, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		femur_fence_release(fences[i]);
		fences[i] = NULL;
	}
}

/* Makes each of the streams wait for the work of all. */
static enum femur_status join(const struct femur_multi_device_launch *all)
{
	struct femur_fence *fences[FEMUR_MAX_DEVICES] = { 0 };
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < all->count && !status; i++)
		status = femur_stream_fence(all->streams[i], &fences[i]);
	for (unsigned i = 0; i < all->count && !status; i++)
		status = await_all(all->streams[i], fences, all->count);
	release_all(fences, all->count);
	FEMUR_NOTIFY(order_unknown);
	return status;
}

static uint64_t thread_count(const struct femur_launch *launch)
{
	return femur_size_product(launch->blocks) * femur_size_product(launch->threads);
}

/* What could fail is tried first, since a part that has started would wait for ever for the rest.
 */
static enum femur_status launch_cooperatively(const struct femur_multi_device_launch *all,
					      void *const *printf_buffers)
{
	struct femur_grid grid = { .device_count = all->count };
	enum femur_status status = FEMUR_OK;

	if (!barrier) {
		struct femur_allocation *memory;

		status = femur_memory_allocate(all->streams[0]->device, FEMUR_MEMORY_HOST,
					       FEMUR_OWNER_RUNTIME, sizeof(grid.barrier), &memory);
		if (status)
			return status;
		barrier = memset(memory->base, 0, sizeof(grid.barrier));
	}
	grid.multi_device_barrier = barrier;
	for (unsigned i = 0; i < all->count && !status; i++) {
		const struct femur_device *device = all->streams[i]->device;

		if (!femur_has_multi_device_launch(&device->info))
			return femur_fail(FEMUR_UNSUPPORTED,
					  "device %d needs PCIe atomics to wait for other devices",
					  device->ordinal);
		grid.threads_in_all += thread_count(&all->launches[i]);
		status = femur_cooperative_prepare(all->streams[i], &all->launches[i])
				 ?: await_all(all->streams[i], last_ends,
					      femur_machine.device_count);
	}
	if (!status)
		release_all(last_ends, femur_machine.device_count);
	for (; grid.rank < all->count && !status; grid.rank++) {
		const struct femur_launch *launch = &all->launches[grid.rank];

		status = femur_cooperative_start(all->streams[grid.rank], launch, grid,
						 printf_buffers[grid.rank], &last_ends[grid.rank]);
		grid.threads_before += thread_count(launch);
	}
	for (unsigned i = 0; i < all->count && !status; i++)
		status = femur_stream_await_started(all->streams[i],
						    femur_fence_retain(last_ends[i]));
	return status;
}

static enum femur_status launch_all(const struct femur_multi_device_launch *all)
{
	void *buffers[FEMUR_MAX_DEVICES] = { 0 };
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < all->count && !status; i++)
		status = femur_printf_buffer_take(all->launches[i].kernel, &buffers[i]);
	if (!all->launches[0].cooperative) {
		for (unsigned i = 0; i < all->count && !status; i++)
			status = femur_dispatch(
				all->streams[i], &all->launches[i],
				&(struct femur_launch_extras){ .printf_buffer = buffers[i] }, NULL);
	} else if (!status) {
		femur_mutex_lock(&lock);
		status = launch_cooperatively(all, buffers);
		femur_mutex_unlock(&lock);
	}
	for (unsigned i = 0; i < all->count; i++)
		status = femur_printf_buffer_finish(all->streams[i], buffers[i], status);
	return status;
}

enum femur_status femur_launch_multi_device(const struct femur_multi_device_launch *all)
{
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < all->count && !status; i++)
		status = femur_launch_check(&all->launches[i]);
	if (!status && all->join_before)
		status = join(all);
	if (!status)
		status = launch_all(all);
	return !status && all->join_after ? join(all) : status;
}
