/* A launch is batches of ready-made packets, and between them the nodes that need a stream. */
#include "graph/launch.h"

#include "graph/packets.h"
#include "launch/record.h"

struct run {
	struct femur_plan *plan;
	struct femur_stream *stream;	  /* The program's. */
	struct femur_stream *current;	  /* The one that has the latest work. */
	struct femur_packet_set *packets; /* If NULL, every node goes through a stream. */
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
static enum femur_status run_copy(struct femur_stream *stream, const struct femur_node_work *work)
{
	struct femur_fence *fence;
	struct femur_copy copy;
	enum femur_status status = femur_node_work_locate_copy(work, &copy);

	if (!status && !copy.from.allocation)
		status = femur_stream_fence(stream, false, &fence)
				 ?: femur_fence_finish(fence, true);
	return status ?: femur_copy_run(stream, &copy, FEMUR_ASYNCHRONOUS);
}

static enum femur_status run_node(struct run *run, const struct femur_exec_node *node)
{
	const struct femur_node_work *work = node->work;

	if (femur_exec_node_is_idle(node))
		return FEMUR_OK;

	enum femur_status status = move_to(run, work->device);

	if (status)
		return status;
	switch (work->kind) {
	case FEMUR_NODE_COPY:
		return run_copy(run->current, work);
	case FEMUR_NODE_RECORD:
		return femur_event_record(work->event, run->current);
	case FEMUR_NODE_AWAIT:
		return femur_stream_await_event(run->current, work->event);
	default:
		return femur_operation_run(run->current, &work->operation);
	}
}

static enum femur_status run_batch(struct run *run, uint32_t *next)
{
	struct femur_queue *queue;
	enum femur_status status = move_to(run, NULL);

	if (status || (status = femur_stream_begin(run->stream, 0, &queue)))
		return status;
	/* A node that waits for a value can have moved the stream to another queue. */
	if (unlikely(femur_queue_hardware(queue) != run->packets->hardware)) {
		femur_queue_unlock(queue);
		return femur_packet_set_obtain(run->plan, queue, &run->packets);
	}
	femur_packet_set_submit(run->packets, run->plan, run->stream, queue, next);
	femur_stream_end(run->stream, queue);
	return FEMUR_OK;
}

/* Whatever can refuse a launch does so before any of it is submitted. */
static enum femur_status check(struct femur_plan *plan)
{
	const uint64_t state = plan->version + femur_kernels.freed + femur_events.freed;

	if (likely(plan->checked == state))
		return FEMUR_OK;
	for (uint32_t i = 0; i < plan->node_count; i++) {
		const struct femur_node_work *work = plan->nodes[i].work;
		enum femur_status status =
			plan->nodes[i].disabled ? FEMUR_OK : femur_node_work_check(work);

		if (unlikely(status))
			return status;
	}
	plan->checked = state;
	return FEMUR_OK;
}

/* Memory nodes need nothing of the device. */
static enum femur_status mark_blocks(const struct femur_plan *plan)
{
	for (uint32_t i = 0; i < plan->node_count && !plan->frees_on_launch; i++) {
		const struct femur_node_work *work = plan->nodes[i].work;

		if (work->kind == FEMUR_NODE_ALLOCATE && work->memory.allocation->in_use)
			return femur_fail(FEMUR_BAD_VALUE, "%p is still allocated from a launch",
					  (void *)work->memory.allocation->memory->base);
	}
	for (uint32_t i = 0; i < plan->node_count; i++) {
		const struct femur_node_work *work = plan->nodes[i].work;

		if (femur_node_work_is_memory(work))
			femur_graph_allocation_set_in_use(work->memory.allocation,
							  work->kind == FEMUR_NODE_ALLOCATE);
	}
	return FEMUR_OK;
}

static enum femur_status begin(struct run *run)
{
	struct femur_queue *queue;
	enum femur_status status = check(run->plan);

	if (status || (status = femur_stream_begin(run->stream, 0, &queue)))
		return status;
	femur_queue_unlock(queue);
	return femur_packet_set_obtain(run->plan, queue, &run->packets);
}

enum femur_status femur_exec_upload(struct femur_exec *exec, struct femur_stream *stream)
{
	struct run run = { exec->plan, stream, stream, NULL };

	return begin(&run);
}

static enum femur_status follow_last_launch(const struct femur_plan *plan,
					    struct femur_stream *stream)
{
	const struct femur_sync_point last = plan->last_launch;

	if (last.queue == stream->queue && last.position <= stream->tail)
		return FEMUR_OK;
	return femur_stream_await_point(stream, last);
}

enum femur_status femur_exec_launch(struct femur_exec *exec, struct femur_stream *stream)
{
	struct femur_plan *plan = exec->plan;
	struct run run = { plan, stream, stream, NULL };
	enum femur_status status = begin(&run);

	if (!status)
		status = follow_last_launch(plan, stream);
	/* A plan with memory nodes has shares of their blocks. */
	if (!status && plan->object_refs.count)
		status = mark_blocks(plan);
	if (status)
		return status;
	FEMUR_NOTIFY(stream_await, FEMUR_TOOL_STREAM(stream), plan);
	for (uint32_t next = 0; next < plan->node_count && !status;) {
		if (run.packets && run.packets->nodes[next].lowering == FEMUR_LOWERED_TO_PACKET)
			status = run_batch(&run, &next);
		else
			status = run_node(&run, &plan->nodes[next++]);
	}

	enum femur_status returned = move_to(&run, NULL);

	FEMUR_NOTIFY(stream_record, FEMUR_TOOL_STREAM(stream), plan);
	plan->last_launch = (struct femur_sync_point){ stream->queue, stream->tail };
	return status ? status : returned;
}
