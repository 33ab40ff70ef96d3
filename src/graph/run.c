/* Launching an executable graph: batches of packets, and between them what only a stream can do. */
#include "graph/replay.h"
#include "trace/checked.h"

struct run {
	struct femur_plan *plan;
	struct femur_stream *stream;  /* The program's. */
	struct femur_stream *current; /* The one that has the latest work. */
	struct femur_replay *replay;  /* If NULL, every task goes through a stream. */
};

/* Goes on with a stream of `device`, or for NULL with the program's, after the work so far. */
static enum femur_status move_to(struct run *run, struct femur_device *device)
{
	struct femur_stream *stream = run->stream;
	enum femur_status status = FEMUR_OK;

	if (device && device != stream->device) {
		struct femur_stream **helper = &run->plan->helpers[device->ordinal];

		if (!*helper)
			status = femur_stream_create_private(device, FEMUR_STREAM_INDEPENDENT,
							     helper);
		stream = *helper;
	}
	if (status || stream == run->current)
		return status;
	status = femur_stream_await_stream(stream, run->current);
	if (!status)
		run->current = stream;
	return status;
}

/* A stream reads pageable memory at once, but a node must see what was written before its turn. */
static enum femur_status run_copy(struct femur_stream *stream, const struct femur_work *work)
{
	struct femur_fence *fence = NULL;
	enum femur_status status = femur_work_check_ends(work);

	if (!status && !femur_map_find(work->operation.copy.from.start))
		status = femur_stream_fence(stream, false, &fence);
	if (!status)
		status = femur_fence_finish(fence, true);
	return status ? status : femur_stream_run(stream, &work->operation);
}

static enum femur_status run_task(struct run *run, const struct femur_task *task)
{
	const struct femur_work *work = task->work;

	if (femur_task_is_idle(task))
		return FEMUR_OK;

	enum femur_status status = move_to(run, work->device);

	if (status)
		return status;
	switch (work->kind) {
	case FEMUR_WORK_COPY:
		return run_copy(run->current, work);
	case FEMUR_WORK_RECORD:
		return femur_event_record(work->event, run->current);
	case FEMUR_WORK_AWAIT:
		return femur_stream_await_event(run->current, work->event);
	default:
		return femur_stream_run(run->current, &work->operation);
	}
}

static enum femur_status run_batch(struct run *run, uint32_t *next)
{
	struct femur_queue *queue;
	enum femur_status status = move_to(run, NULL);

	if (status || (status = femur_stream_begin(run->stream, 0, &queue)))
		return status;
	/* A node that waits for a value can have moved the stream to another queue. */
	if (unlikely(queue != run->replay->queue)) {
		femur_queue_end(queue);
		return femur_replay_obtain(run->plan, queue, &run->replay);
	}
	femur_replay_publish(run->replay, next, run->plan->task_count);
	femur_stream_end(run->stream, queue);
	return FEMUR_OK;
}

/* Whatever can refuse a launch does so before any of it is submitted. */
static enum femur_status check(struct femur_plan *plan)
{
	const uint64_t state = plan->version + femur_kernels.given + femur_events.given;

	if (likely(plan->checked == state))
		return FEMUR_OK;
	for (uint32_t i = 0; i < plan->task_count; i++) {
		const struct femur_work *work = plan->tasks[i].work;
		enum femur_status status =
			plan->tasks[i].disabled ? FEMUR_OK : femur_work_check(work);

		if (unlikely(status))
			return status;
	}
	plan->checked = state;
	return FEMUR_OK;
}

/* Memory nodes need nothing of the device. */
static enum femur_status mark_blocks(const struct femur_plan *plan)
{
	for (uint32_t i = 0; i < plan->task_count && !plan->frees_on_launch; i++) {
		const struct femur_work *work = plan->tasks[i].work;

		if (work->kind == FEMUR_WORK_ALLOCATE && work->block->in_use)
			return femur_fail(FEMUR_BAD_VALUE, "%p is still allocated from a launch",
					  (void *)work->block->allocation->base);
	}
	for (uint32_t i = 0; i < plan->task_count; i++) {
		const struct femur_work *work = plan->tasks[i].work;

		if (femur_work_is_memory(work))
			femur_block_set_in_use(work->block, work->kind == FEMUR_WORK_ALLOCATE);
	}
	return FEMUR_OK;
}

static enum femur_status begin(struct run *run)
{
	struct femur_queue *queue;
	enum femur_status status = check(run->plan);

	if (status || (status = femur_stream_begin(run->stream, 0, &queue)))
		return status;
	femur_queue_end(queue);
	return femur_replay_obtain(run->plan, queue, &run->replay);
}

enum femur_status femur_exec_upload(struct femur_exec *exec, struct femur_stream *stream)
{
	struct run run = { exec->plan, stream, stream, NULL };

	return begin(&run);
}

static enum femur_status follow_last_launch(const struct femur_plan *plan,
					    struct femur_stream *stream)
{
	if (!plan->queue || (plan->queue == stream->queue && plan->position <= stream->tail))
		return FEMUR_OK;
	return femur_stream_await_position(stream, plan->queue, plan->position);
}

enum femur_status femur_exec_launch(struct femur_exec *exec, struct femur_stream *stream)
{
	struct femur_plan *plan = exec->plan;
	struct run run = { plan, stream, stream, NULL };
	enum femur_status status = begin(&run);

	if (!status)
		status = follow_last_launch(plan, stream);
	/* A plan with memory nodes has shares of their blocks. */
	if (!status && plan->shares.count)
		status = mark_blocks(plan);
	if (status)
		return status;
	FEMUR_TELL_CHECKER(await, FEMUR_CHECKED(stream), plan);
	for (uint32_t next = 0; next < plan->task_count && !status;) {
		if (run.replay && run.replay->steps[next].way == FEMUR_WAY_PACKET)
			status = run_batch(&run, &next);
		else
			status = run_task(&run, &plan->tasks[next++]);
	}

	enum femur_status returned = move_to(&run, NULL);

	FEMUR_TELL_CHECKER(record, FEMUR_CHECKED(stream), plan);
	plan->queue = stream->queue;
	plan->position = stream->tail;
	return status ? status : returned;
}
