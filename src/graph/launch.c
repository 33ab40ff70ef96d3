/*
 * A launch submits the schedule's segments, each on the stream of its lane. Lane 0 is the program's
 * stream, if that is on the right device. A segment is batches of ready-made packets, and between
 * them the nodes that need a stream.
 */
#include "graph/launch.h"

#include "graph/packets.h"
#include "launch/record.h"
#include "mempool/reclaim.h"

struct run {
	struct femur_plan *plan;
	struct femur_stream *first_lane;
	struct femur_packet_set *packets; /* If this is NULL, every node goes through a stream. */
};

static struct femur_stream *stream_of(const struct run *run, uint32_t lane)
{
	return lane ? run->plan->branch_streams[lane] : run->first_lane;
}

static enum femur_status run_work(struct femur_stream *stream, const struct femur_node_work *work)
{
	struct femur_copy copy;

	switch (work->kind) {
	case FEMUR_NODE_COPY:
		return femur_node_work_locate_copy(work, &copy)
			       ?: femur_copy_run(stream, &copy, work->operation.completion);
	case FEMUR_NODE_RECORD:
		return femur_event_record(work->event, stream);
	case FEMUR_NODE_AWAIT:
		return femur_stream_await_event(stream, work->event);
	/* These two are on a lane only if a tool needs separate branches. */
	case FEMUR_NODE_ALLOCATE:
		FEMUR_NOTIFY(memory_reuse, work->memory.allocation->memory->base,
			     FEMUR_TOOL_STREAM(stream));
		return FEMUR_OK;
	case FEMUR_NODE_FREE:
		FEMUR_NOTIFY(memory_free, work->memory.allocation->memory->base,
			     FEMUR_TOOL_STREAM(stream));
		return FEMUR_OK;
	default:
		return femur_operation_run(stream, &work->operation);
	}
}

/* An update can give a node an event of another device than its lane's. */
static enum femur_status run_node(struct femur_stream *stream, const struct femur_exec_node *node)
{
	const struct femur_node_work *work = node->work;
	struct femur_stream *other;

	if (node->disabled)
		return FEMUR_OK;
	if (!work->device || work->device == stream->device)
		return run_work(stream, work);

	enum femur_status status =
		femur_stream_create_private(work->device, FEMUR_STREAM_INDEPENDENT, &other);

	if (status)
		return status;
	status = femur_stream_await_stream(other, stream) ?: run_work(other, work) ?: femur_stream_await_stream(stream, other);
	femur_stream_destroy(other);
	return status;
}

static enum femur_status run_segment(const struct run *run, uint32_t index)
{
	const struct femur_plan *plan = run->plan;
	const struct femur_schedule *schedule = &plan->schedule;
	const struct femur_segment *segment = &schedule->segments.items[index];
	struct femur_stream *stream = stream_of(run, segment->lane);
	enum femur_status status = FEMUR_OK;

	for (uint32_t i = segment->first_wait; i < segment->end_wait && !status; i++) {
		status = femur_stream_await(stream, plan->segment_ends[schedule->waits.items[i]]);
		FEMUR_NOTIFY(stream_await, FEMUR_TOOL_STREAM(stream),
			     &plan->segment_ends[schedule->waits.items[i]]);
	}
	for (uint32_t next = segment->first_step; next < segment->end_step && !status;) {
		if (run->packets && run->packets->steps[next].lowering == FEMUR_LOWERED_TO_PACKET)
			status =
				femur_packet_set_submit(run->packets, plan, segment, stream, &next);
		else
			status = run_node(stream, &plan->nodes[schedule->steps[next++].node]);
	}
	if (status || !segment->awaited)
		return status;
	FEMUR_NOTIFY(stream_record, FEMUR_TOOL_STREAM(stream), &plan->segment_ends[index]);
	return femur_stream_fence(stream, &plan->segment_ends[index]);
}

/* Even after a failure, lane 0 follows all that was submitted. */
static enum femur_status run_segments(const struct run *run)
{
	const struct femur_plan *plan = run->plan;
	enum femur_status status = FEMUR_OK;

	for (uint32_t i = 0; i < plan->schedule.segments.count && !status; i++)
		status = run_segment(run, i);
	for (uint32_t lane = 1; status && lane < plan->schedule.lanes.count; lane++)
		femur_stream_await_stream(run->first_lane, stream_of(run, lane));
	for (uint32_t i = 0; i < plan->schedule.segments.count; i++) {
		femur_fence_release(plan->segment_ends[i]);
		plan->segment_ends[i] = NULL;
	}
	return status;
}

/* The branches get the priority of the program's stream and, on its device, its CU mask. */
static enum femur_status create_streams(struct femur_plan *plan, const struct femur_stream *stream,
					uint32_t first_lane)
{
	const struct femur_queue_traits traits = femur_stream_traits(stream);
	const struct femur_queue_traits plain = { .priority = traits.priority };
	enum femur_status status = FEMUR_OK;

	if (!femur_queue_traits_equal(&traits, &plan->branch_traits) ||
	    (plan->branch_device != stream->device))
		femur_plan_destroy_streams(plan);
	plan->branch_traits = traits;
	plan->branch_device = stream->device;
	for (uint32_t lane = first_lane; lane < plan->schedule.lanes.count && !status; lane++) {
		struct femur_device *device = plan->schedule.lanes.items[lane] ?: stream->device;
		struct femur_stream **branch = &plan->branch_streams[lane];

		if (!*branch &&
		    !(status = femur_stream_create_with_traits(
			      device, device == stream->device ? &traits : &plain, branch)))
			(*branch)->runs_branch = true;
	}
	return status;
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

static enum femur_status place_memory(const struct femur_plan *plan,
				      struct femur_placement *placement)
{
	enum femur_status status;
	uint64_t reclaimed = 0;
	for (uint32_t i = 0; i < plan->node_count && !plan->frees_on_launch; i++) {
		const struct femur_node_work *work = plan->nodes[i].work;

		if (work->kind == FEMUR_NODE_ALLOCATE && work->memory.allocation->in_use)
			return femur_fail(FEMUR_BAD_VALUE, "%p is still allocated from a launch",
					  (void *)work->memory.allocation->memory->base);
	}
	status = femur_graph_memory_place(placement);
	for (size_t i = 0; status == FEMUR_NO_MEMORY && i < placement->step_count; i++) {
		struct femur_device *device = placement->steps[i].memory->device;

		if (!(reclaimed & femur_device_mask(device)) &&
		    femur_reclaim(device, FEMUR_FULL_WAIT))
			status = femur_graph_memory_place(placement);
		reclaimed |= femur_device_mask(device);
	}
	for (uint32_t i = 0; i < plan->node_count && !status; i++) {
		const struct femur_node_work *work = plan->nodes[i].work;

		if (femur_node_work_is_memory(work))
			femur_graph_allocation_set_in_use(work->memory.allocation,
							  work->kind == FEMUR_NODE_ALLOCATE);
	}
	return status;
}

static enum femur_status begin(struct femur_plan *plan, struct femur_stream *stream,
			       struct run *out_run)
{
	const bool at_home = (plan->schedule.lanes.items[0] ?: stream->device) == stream->device;
	enum femur_status status = check(plan);

	if (!status && (!at_home || plan->schedule.lanes.count > 1))
		status = create_streams(plan, stream, at_home);
	*out_run = (struct run){ plan, at_home ? stream : plan->branch_streams[0], NULL };
	/* A tool that wants times needs a fence for each node, which a ready-made packet lacks. */
	if (status || unlikely(femur_tools.need_times))
		return status;
	return femur_packet_set_obtain(plan, out_run->first_lane, &out_run->packets);
}

enum femur_status femur_exec_upload(struct femur_exec *exec, struct femur_stream *stream)
{
	struct run run;

	return begin(exec->plan, stream, &run);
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
	const struct femur_schedule *schedule = &plan->schedule;
	struct femur_placement placement = { schedule->memory_steps.items,
					     schedule->memory_steps.count, schedule->lanes.count,
					     stream, NULL };
	struct run run;
	enum femur_status status = begin(plan, stream, &run) ?: follow_last_launch(plan, stream);

	if (!status && placement.step_count)
		status = place_memory(plan, &placement);
	if (status)
		return status;
	FEMUR_NOTIFY(stream_await, FEMUR_TOOL_STREAM(stream), plan);
	if (likely(run.first_lane == stream)) {
		status = run_segments(&run);
	} else {
		status = femur_stream_await_stream(run.first_lane, stream) ?: run_segments(&run);
		status = femur_stream_await_stream(stream, run.first_lane) ?: status;
	}
	FEMUR_NOTIFY(stream_record, FEMUR_TOOL_STREAM(stream), plan);
	plan->last_launch = femur_stream_tail(stream);
	if (placement.step_count)
		femur_graph_memory_launched(&placement, plan->last_launch);
	if (run.packets)
		run.packets->last_use = plan->last_launch;
	return status;
}
