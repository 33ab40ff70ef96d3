#include "graph/replay.h"

#include <string.h>

#include "stream/hostcall.h"
#include "trace/checked.h"
#include "trace/record.h"

/* One that runs, one that waits behind it and one to write. */
#define REPLAYS_PER_QUEUE 3
#define BARRIER_BIT (1u << HSA_PACKET_HEADER_BARRIER)

/* Says how the task runs on that device, and if by a packet, with which launch. */
static enum femur_status lower(const struct femur_task *task, struct femur_device *device,
			       struct femur_builtin_launch *builtin,
			       const struct femur_launch **out_launch, enum femur_way *out_way)
{
	const struct femur_work *work = task->work;
	const struct femur_launch *launch = &builtin->launch;
	enum femur_status status = FEMUR_OK;

	*out_way = FEMUR_WAY_SKIP;
	if (femur_task_is_idle(task))
		return FEMUR_OK;
	builtin->launch.kernel = NULL;
	if (work->kind == FEMUR_WORK_COPY)
		status = femur_work_check_ends(work)
				 ?: femur_copy_lower(&work->operation.copy, device, builtin);
	else if (work->kind == FEMUR_WORK_FILL)
		status = femur_fill_lower(&work->operation.fill, device, builtin);
	else if (work->kind == FEMUR_WORK_LAUNCH && work->device == device)
		launch = &work->operation.launch;
	*out_launch = launch;
	*out_way = !status && !femur_tracing && !femur_checker && launch->kernel &&
				   femur_launch_is_plain(launch)
			   ? FEMUR_WAY_PACKET
			   : FEMUR_WAY_STREAM;
	return status;
}

static size_t room_for(const struct femur_kernel *kernel)
{
	return femur_launch_block_alignment(kernel) - FEMUR_KERNARG_STEP +
	       femur_launch_block_bytes(kernel);
}

/* Rooms only grow, so a node that alternates between two kernels soon stops moving the others. */
static enum femur_status lay_out(struct femur_replay *replay, const struct femur_plan *plan)
{
	struct femur_builtin_launch builtin;
	const struct femur_launch *launch;
	size_t bytes = 0;

	replay->version = 0;
	for (uint32_t i = 0; i < plan->task_count; i++) {
		struct femur_ready *step = &replay->steps[i];
		enum femur_status status = lower(&plan->tasks[i], replay->queue->device, &builtin,
						 &launch, &step->way);

		if (status)
			return status;
		if (step->way == FEMUR_WAY_PACKET)
			step->room = MAX(step->room, room_for(launch->kernel));
		step->level = plan->tasks[i].level;
		step->offset = bytes;
		bytes += step->room;
	}
	return femur_arguments_reserve(&replay->arguments, replay->queue, bytes);
}

/* Writes the steps that are out of date. FEMUR_NOT_READY if one has outgrown its room. */
static enum femur_status write_steps(struct femur_replay *replay, const struct femur_plan *plan)
{
	struct femur_queue *queue = replay->queue;
	struct femur_builtin_launch builtin;
	const struct femur_launch *launch;
	char *spare_byte = NULL;

	for (uint32_t i = 0; i < plan->task_count; i++) {
		struct femur_ready *step = &replay->steps[i];

		if (plan->tasks[i].changed <= replay->version)
			continue;

		enum femur_status status =
			lower(&plan->tasks[i], queue->device, &builtin, &launch, &step->way);

		if (!status && step->way != FEMUR_WAY_PACKET)
			continue;
		if (status || (status = femur_launch_prepare(launch, queue)))
			return status;
		if (room_for(launch->kernel) > step->room)
			return FEMUR_NOT_READY;

		char *block = replay->arguments.base + step->offset;

		block += -(uintptr_t)block & (femur_launch_block_alignment(launch->kernel) - 1);
		femur_launch_write_arguments(launch, queue, block);
		femur_launch_write_packet(launch, block, &step->packet);
		spare_byte = block + launch->kernel->kernarg_bytes;
	}
	if (spare_byte && queue->kernarg_in_vram)
		femur_queue_flush_kernarg(spare_byte);
	return FEMUR_OK;
}

static enum femur_status refresh(struct femur_replay *replay, const struct femur_plan *plan,
				 uint32_t stack_bytes)
{
	bool patchable = replay->version && replay->stack_bytes == stack_bytes;
	enum femur_status status = patchable ? write_steps(replay, plan) : FEMUR_NOT_READY;

	while (status == FEMUR_NOT_READY && !(status = lay_out(replay, plan)))
		status = write_steps(replay, plan);
	replay->version = status ? 0 : plan->version;
	replay->stack_bytes = stack_bytes;
	replay->rewritten = true;
	return status;
}

static bool is_idle(const struct femur_replay *replay)
{
	struct femur_fence *fence;

	return !femur_queue_try_fence(replay->queue, replay->position, &fence) &&
	       !femur_fence_finish(fence, false);
}

enum femur_status femur_replay_obtain(struct femur_plan *plan, struct femur_queue *queue,
				      struct femur_replay **out_replay)
{
	const uint32_t stack_bytes = queue->device->stack_bytes;
	struct femur_replay *replay, **link;
	unsigned busy = 0;

	*out_replay = NULL;
	if (queue->backlog)
		return FEMUR_OK;
	for (replay = plan->replays; replay; replay = replay->next) {
		*out_replay = replay;
		if (replay->queue == queue && replay->version == plan->version &&
		    replay->stack_bytes == stack_bytes)
			return FEMUR_OK;
	}
	for (link = &plan->replays; (replay = *link); link = &replay->next) {
		if (replay->queue == queue && is_idle(replay))
			break;
		busy += replay->queue == queue;
	}
	if (!replay && busy < REPLAYS_PER_QUEUE) {
		replay = calloc(1, sizeof(*replay) + plan->task_count * sizeof(*replay->steps));
		if (!replay)
			return FEMUR_NO_MEMORY;
		replay->queue = queue;
		*link = replay;
	}
	*out_replay = replay;
	return replay ? refresh(replay, plan, stack_bytes) : FEMUR_OK;
}

/*
 * Only the first packet of a level has the barrier bit, so the others may overlap with it. They
 * cannot start before it, and whatever follows the batch has the bit again. The GPU may take a
 * packet as soon as it sees the header, so all bodies are in place before any header is.
 */
void femur_replay_publish(struct femur_replay *replay, uint32_t *next, uint32_t count)
{
	const size_t body = offsetof(hsa_kernel_dispatch_packet_t, workgroup_size_x);
	struct femur_queue *queue = replay->queue;
	const struct femur_ready *first = &replay->steps[*next], *end = first;
	uint64_t position = queue->written;

	for (; end < &replay->steps[count] && end->way != FEMUR_WAY_STREAM; end++) {
		if (end->way == FEMUR_WAY_SKIP)
			continue;
		if (position == queue->writable)
			break;
		memcpy((char *)&queue->ring[position++ & queue->ring_mask] + body,
		       (const char *)&end->packet + body, sizeof(end->packet) - body);
	}
	femur_hsa.queue_store_write_index_relaxed(queue->hsa, position);
	if (unlikely(queue->ring_write_combined))
		__builtin_ia32_sfence();
	if (unlikely(queue->hostcall))
		femur_services_expect(queue, position);
	if (replay->rewritten)
		queue->epoch = 0;

	uint32_t header = 0, level = UINT32_MAX;

	for (const struct femur_ready *step = first; step < end; step++) {
		if (step->way == FEMUR_WAY_SKIP)
			continue;
		header = step->level == level ? header & ~BARRIER_BIT
					      : femur_queue_kernel_header(queue, false);
		level = step->level;
		atomic_store_explicit((_Atomic uint32_t *)femur_queue_slot(queue),
				      header | FEMUR_LAUNCH_SETUP << 16, memory_order_release);
		queue->written++;
	}
	if (unlikely(queue->ring_write_combined))
		__builtin_ia32_sfence();
	femur_hsa.signal_store_screlease(queue->doorbell, (hsa_signal_value_t)position - 1);
	replay->rewritten = false;
	replay->position = position;
	*next = end - replay->steps;
}

void femur_replays_destroy(struct femur_plan *plan)
{
	while (plan->replays) {
		struct femur_replay *replay = plan->replays;

		plan->replays = replay->next;
		femur_arguments_release(&replay->arguments, replay->queue);
		free(replay);
	}
}
