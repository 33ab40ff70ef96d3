/*
 * The driver gives a device one queue on which blocks are sure to run together. A launch visits it
 * between two fences, so that it keeps its place in its own stream.
 */
#include "stream/cooperative.h"

#include "memory/memory.h"
#include "module/builtin.h"
#include "module/occupancy.h"
#include "stream/printf_buffer.h"
#include "trace/checked.h"

/* Fixed by ROCm's device library (ockl, cg.cl). A barrier is two words that start as zero. */
struct grid {
	void *team_barrier;
	uint32_t rank, team_size;
	uint64_t threads_before, threads_in_all;
	uint32_t barrier[2];
	uint32_t blocks;
};

/* Teams share one barrier, so each starts only when the last has ended. */
static pthread_mutex_t team_lock = PTHREAD_MUTEX_INITIALIZER;
static void *team_barrier;
static struct femur_fence *team_ends[FEMUR_MAX_DEVICES];

/* Large numbers stay large. */
static uint64_t product(const uint32_t sizes[3])
{
	return MIN((uint64_t)sizes[0] * sizes[1], UINT32_MAX) * sizes[2];
}

enum femur_status femur_cooperative_check(const struct femur_launch *launch)
{
	const struct femur_kernel *kernel = launch->kernel;
	uint32_t most =
		femur_occupancy_of_device(kernel, product(launch->threads), launch->shared_bytes);

	if (!kernel->device->info.cooperative)
		return femur_fail(FEMUR_UNSUPPORTED, "device %d has no cooperative launch",
				  kernel->device->ordinal);
	if (product(launch->blocks) > most)
		return femur_fail(FEMUR_GRID_NOT_RESIDENT,
				  "%s: %u x %u x %u blocks; the device holds %u of them at once",
				  kernel->name, launch->blocks[0], launch->blocks[1],
				  launch->blocks[2], most);
	return FEMUR_OK;
}

/* Elsewhere, the device library counts the blocks in memory (clr, rocsettings.cpp). */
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
	enum femur_status status =
		femur_builtin_kernel(stream->device, FEMUR_BUILTIN_START_BARRIER, &launch.kernel);

	return status ? status : femur_stream_launch(stream, &launch);
}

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

/* `out_end` gets a reference to the kernel's fence. On failure, the kernel has not started. */
static enum femur_status visit(struct femur_stream *stream, const struct femur_launch *launch,
			       struct grid grid, void *printf_buffer, struct femur_fence **out_end)
{
	struct femur_device *device = stream->device;
	struct femur_attachments attachments = { &grid, sizeof(grid), printf_buffer, out_end };
	struct femur_fence *start = NULL;
	struct femur_stream *shared, *visitor;
	enum femur_status status = femur_stream_cooperative(device, &shared);

	if (status || (status = femur_stream_fence(stream, false, &start)))
		return status;
	grid.blocks = product(launch->blocks);
	visitor = shared;
	/* The queue is everybody's, so a launch that has to wait for the host does so elsewhere. */
	if (femur_fence_may_hang(start) &&
	    (status = femur_stream_create_on_backlog(device, true, &visitor))) {
		femur_fence_release(start);
		return status;
	}
	femur_lock(&shared->queue->visit);
	status = femur_stream_await(visitor, start);
	if (!status && has_global_barrier(&device->info))
		status = start_global_barrier(visitor, grid.blocks);
	if (!status)
		status = femur_stream_dispatch(visitor, launch, &attachments);
	femur_unlock(&shared->queue->visit);
	if (visitor != shared)
		femur_stream_destroy(visitor);
	femur_fence_release(start);
	return status;
}

enum femur_status femur_cooperative_launch(struct femur_stream *stream,
					   const struct femur_launch *launch, void *printf_buffer)
{
	struct femur_fence *end = NULL;
	enum femur_status status = visit(stream, launch, (struct grid){ 0 }, printf_buffer, &end);

	return status ? status : femur_stream_await_started(stream, end);
}

/* Makes each of the team's streams wait for the work of all. */
static enum femur_status join(const struct femur_team *team)
{
	struct femur_fence *fences[FEMUR_MAX_DEVICES] = { 0 };
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < team->count && !status; i++)
		status = femur_stream_fence(team->streams[i], false, &fences[i]);
	for (unsigned i = 0; i < team->count && !status; i++)
		status = await_all(team->streams[i], fences, team->count);
	release_all(fences, team->count);
	FEMUR_TELL_CHECKER(lose_order);
	return status;
}

static uint64_t thread_count(const struct femur_launch *launch)
{
	return product(launch->blocks) * product(launch->threads);
}

/* What could fail is tried first: a part that has started would wait for the others for ever. */
static enum femur_status prepare_part(const struct femur_launch *launch)
{
	struct femur_device *device = launch->kernel->device;
	const struct femur_kernel *builtin;
	struct femur_stream *shared;

	if (!femur_joins_teams(&device->info))
		return femur_fail(FEMUR_UNSUPPORTED,
				  "device %d needs PCIe atomics to wait for other devices",
				  device->ordinal);

	enum femur_status status = femur_stream_cooperative(device, &shared);

	if (!status && has_global_barrier(&device->info))
		status = femur_builtin_kernel(device, FEMUR_BUILTIN_START_BARRIER, &builtin);
	return status ? status : femur_launch_prepare(launch, shared->queue);
}

/* Caller holds team_lock. */
static enum femur_status visit_all(const struct femur_team *team, void *const *printf_buffers)
{
	struct grid grid = { .team_size = team->count };
	enum femur_status status = FEMUR_OK;

	if (!team_barrier) {
		struct femur_allocation *memory;

		status = femur_memory_allocate(team->streams[0]->device, FEMUR_MEMORY_HOST,
					       FEMUR_OWNER_RUNTIME, sizeof(grid.barrier), &memory);
		if (status)
			return status;
		team_barrier = memset(memory->base, 0, sizeof(grid.barrier));
	}
	grid.team_barrier = team_barrier;
	for (unsigned i = 0; i < team->count && !status; i++) {
		grid.threads_in_all += thread_count(&team->launches[i]);
		status = prepare_part(&team->launches[i]);
		if (!status)
			status = await_all(team->streams[i], team_ends, femur_machine.device_count);
	}
	if (!status)
		release_all(team_ends, femur_machine.device_count);
	for (; grid.rank < team->count && !status; grid.rank++) {
		const struct femur_launch *launch = &team->launches[grid.rank];

		status = visit(team->streams[grid.rank], launch, grid, printf_buffers[grid.rank],
			       &team_ends[grid.rank]);
		grid.threads_before += thread_count(launch);
	}
	for (unsigned i = 0; i < team->count && !status; i++)
		status = femur_stream_await_started(team->streams[i],
						    femur_fence_retain(team_ends[i]));
	return status;
}

/* The kernels may wait for each other, so the host waits for none before all are on their way. */
static enum femur_status launch_all(const struct femur_team *team)
{
	void *buffers[FEMUR_MAX_DEVICES] = { 0 };
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < team->count && !status; i++)
		status = femur_printf_buffer_take(team->launches[i].kernel, &buffers[i]);
	if (!team->launches[0].cooperative) {
		for (unsigned i = 0; i < team->count && !status; i++)
			status = femur_stream_dispatch(
				team->streams[i], &team->launches[i],
				&(struct femur_attachments){ .printf_buffer = buffers[i] });
	} else if (!status) {
		pthread_mutex_lock(&team_lock);
		status = visit_all(team, buffers);
		pthread_mutex_unlock(&team_lock);
	}
	for (unsigned i = 0; i < team->count; i++)
		status = femur_printf_buffer_finish(team->streams[i], team->launches[i].kernel,
						    buffers[i], status);
	return status;
}

enum femur_status femur_team_launch(const struct femur_team *team)
{
	enum femur_status status = FEMUR_OK;

	for (unsigned i = 0; i < team->count && !status; i++)
		status = femur_launch_check(&team->launches[i]);
	if (!status && team->join_before)
		status = join(team);
	if (!status)
		status = launch_all(team);
	return !status && team->join_after ? join(team) : status;
}
