#include "graph/packets.h"

#include "graph/arguments.h"
#include "hostcall/hostcall.h"
#include "launch/dispatch.h"
#include "launch/packet.h"

/* One set runs, one waits behind it, and one can be written. */
#define MAX_BUSY_SETS 3

/*
 * Returns how the node runs on that device and, if as a packet, the launch to make it from. Only
 * the first lane's queue is known ahead of time, and so only its hostcall buffer.
 */
static enum femur_status lower(const struct femur_exec_node *node, struct femur_device *device,
			       bool first_lane, struct femur_builtin_launch *builtin,
			       const struct femur_launch **out_launch,
			       enum femur_lowering *out_lowering)
{
	const struct femur_node_work *work = node->work;
	const struct femur_launch *launch = &builtin->launch;
	enum femur_status status = FEMUR_OK;
	struct femur_copy copy;

	*out_lowering = FEMUR_LOWERED_TO_NOTHING;
	if (node->disabled)
		return FEMUR_OK;
	builtin->launch.kernel = NULL;
	if (work->kind == FEMUR_NODE_COPY)
		status = femur_node_work_locate_copy(work, &copy)
				 ?: femur_copy_lower(&copy, device, builtin);
	else if (work->kind == FEMUR_NODE_FILL)
		status = femur_fill_lower(&work->operation.fill, device, builtin);
	else if (work->kind == FEMUR_NODE_LAUNCH && work->device == device &&
		 (first_lane || !work->operation.launch.kernel->needs_hostcall))
		launch = &work->operation.launch;
	*out_launch = launch;
	*out_lowering = !status && launch->kernel && femur_launch_is_one_packet(launch)
				? FEMUR_LOWERED_TO_PACKET
				: FEMUR_LOWERED_TO_STREAM;
	return status;
}

/*
 * A step's room for arguments never shrinks, so one that alternates between two kernels soon stops
 * forcing a new layout.
 */
static enum femur_status lay_out_segment(struct femur_packet_set *set,
					 const struct femur_plan *plan,
					 const struct femur_segment *segment, uint32_t *packets,
					 size_t *bytes)
{
	const struct femur_schedule *schedule = &plan->schedule;
	const bool elsewhere = (schedule->lanes.items[segment->lane] ?: set->device) != set->device;
	struct femur_builtin_launch builtin;
	const struct femur_launch *launch;
	uint32_t group = 0;

	for (uint32_t i = segment->first_step; i < segment->end_step; i++) {
		struct femur_lowered_step *step = &set->steps[i];

		step->lowering = FEMUR_LOWERED_TO_STREAM;
		step->first_lane = !segment->lane;
		step->packet = *packets;
		step->offset = *bytes;

		enum femur_status status =
			elsewhere ? FEMUR_OK
				  : lower(&plan->nodes[schedule->steps[i].node], set->device,
					  !segment->lane, &builtin, &launch, &step->lowering);

		if (status)
			return status;
		if (step->lowering == FEMUR_LOWERED_TO_PACKET) {
			/* Only a group's first packet has the barrier bit. */
			set->packets[(*packets)++].header = femur_queue_batch_header(
				set->device, schedule->steps[i].group != group);
			group = schedule->steps[i].group;
			step->room = MAX(step->room, femur_launch_padded_bytes(launch->kernel));
		}
		*bytes += step->room;
	}
	for (uint32_t i = segment->end_step, end = i; i-- > segment->first_step;)
		set->steps[i].batch_end = end =
			set->steps[i].lowering == FEMUR_LOWERED_TO_STREAM ? i : end;
	return FEMUR_OK;
}

static enum femur_status lay_out(struct femur_packet_set *set, const struct femur_plan *plan)
{
	const struct femur_schedule *schedule = &plan->schedule;
	enum femur_status status = FEMUR_OK;
	uint32_t packets = 0;
	size_t bytes = 0;

	set->version = 0;
	for (size_t i = 0; i < schedule->segments.count && !status; i++)
		status = lay_out_segment(set, plan, &schedule->segments.items[i], &packets, &bytes);
	set->steps[schedule->step_count].packet = packets;
	return status ?: femur_arguments_reserve(&set->arguments, set->device, bytes);
}

/*
 * Writes the packets that are out of date, and returns FEMUR_NOT_READY if one no longer fits the
 * layout. A step that goes through the stream can go on doing so, whatever its work has become.
 */
static enum femur_status write_packets(struct femur_packet_set *set, const struct femur_plan *plan)
{
	struct femur_builtin_launch builtin;
	const struct femur_launch *launch;
	enum femur_lowering lowering;
	char *last_byte = NULL;

	for (uint32_t i = 0; i < plan->schedule.step_count; i++) {
		const struct femur_exec_node *node = &plan->nodes[plan->schedule.steps[i].node];
		const struct femur_lowered_step *step = &set->steps[i];

		if (node->changed <= set->version || step->lowering == FEMUR_LOWERED_TO_STREAM)
			continue;

		enum femur_status status =
			lower(node, set->device, step->first_lane, &builtin, &launch, &lowering);

		if (status || lowering != step->lowering)
			return status ?: FEMUR_NOT_READY;
		if (lowering != FEMUR_LOWERED_TO_PACKET)
			continue;
		if (femur_launch_padded_bytes(launch->kernel) > step->room)
			return FEMUR_NOT_READY;
		if (!femur_hostcall_ready(set->hardware, launch->kernel) &&
		    (status = femur_hostcall_prepare(set->hardware, launch->kernel)))
			return status;
		set->makes_hostcalls |= launch->kernel->needs_hostcall;

		hsa_kernel_dispatch_packet_t *packet = &set->packets[step->packet];
		const uint16_t header = packet->header;

		femur_launch_write(launch, set->hardware, set->arguments.base + step->offset,
				   packet);
		packet->header = header;
		last_byte = (char *)packet->kernarg_address + launch->kernel->kernarg_bytes;
	}
	if (last_byte && set->device->queue->kernarg_in_vram)
		femur_kernarg_flush(last_byte);
	return FEMUR_OK;
}

static enum femur_status refresh(struct femur_packet_set *set, const struct femur_plan *plan,
				 struct femur_queue *hardware)
{
	const uint32_t stack_bytes = set->device->stack_bytes;
	const bool patchable = set->version && set->stack_bytes == stack_bytes;

	set->hardware = hardware;

	enum femur_status status = patchable ? write_packets(set, plan) : FEMUR_NOT_READY;

	while (status == FEMUR_NOT_READY && !(status = lay_out(set, plan)))
		status = write_packets(set, plan);
	set->version = status ? 0 : plan->version;
	set->stack_bytes = stack_bytes;
	/* The device may have older arguments in its caches. */
	femur_note_foreign_writes();
	return status;
}

static struct femur_packet_set *create(const struct femur_plan *plan, struct femur_device *device)
{
	const size_t count = plan->schedule.step_count + (size_t)1;
	struct femur_packet_set *set =
		calloc(1, sizeof(*set) + count * (sizeof(*set->steps) + sizeof(*set->packets)));

	if (set) {
		set->device = device;
		set->packets = (void *)(set->steps + count);
	}
	return set;
}

static bool suits(const struct femur_packet_set *set, const struct femur_queue *hardware)
{
	return set->makes_hostcalls ? set->hardware == hardware
				    : set->device == femur_queue_device(hardware);
}

enum femur_status femur_packet_set_obtain(struct femur_plan *plan, struct femur_stream *stream,
					  struct femur_packet_set **out_set)
{
	struct femur_packet_set *set, **link;
	struct femur_queue *queue;
	enum femur_status status = femur_stream_begin(stream, 0, &queue);
	unsigned busy = 0;

	if (status)
		return status;

	struct femur_queue *hardware = femur_queue_hardware(queue);

	femur_queue_unlock(queue);
	for (set = plan->packet_sets; set; set = set->next) {
		*out_set = set;
		if (suits(set, hardware) && set->version == plan->version &&
		    set->stack_bytes == stream->device->stack_bytes)
			return FEMUR_OK;
	}
	for (link = &plan->packet_sets; (set = *link); link = &set->next) {
		if (suits(set, hardware) && !femur_sync_point_finish(set->last_use, false))
			break;
		busy += suits(set, hardware);
	}
	if (!set && busy < MAX_BUSY_SETS && !(set = *link = create(plan, stream->device)))
		return FEMUR_NO_MEMORY;
	*out_set = set;
	return set ? refresh(set, plan, hardware) : FEMUR_OK;
}

static FEMUR_COLD void tell_tools(const struct femur_node_work *work,
				  const struct femur_stream *stream, const void *arguments)
{
	const struct femur_operation *operation = &work->operation;
	const struct femur_tool_work told =
		work->kind == FEMUR_NODE_COPY ? femur_copy_for_tools(stream, &operation->copy)
		: work->kind == FEMUR_NODE_FILL
			? femur_fill_for_tools(stream, &operation->fill)
			: femur_launch_for_tools(stream, &operation->launch);

	FEMUR_NOTIFY(submit_begin, &told);
	FEMUR_NOTIFY(dispatch, arguments);
	FEMUR_NOTIFY(submit_end);
}

enum femur_status femur_packet_set_submit(const struct femur_packet_set *set,
					  const struct femur_plan *plan,
					  const struct femur_segment *segment,
					  struct femur_stream *stream, uint32_t *next)
{
	const uint32_t first = set->steps[*next].packet;
	uint32_t end = set->steps[*next].batch_end;
	struct femur_queue *queue;
	enum femur_status status = femur_stream_begin(stream, 0, &queue);

	if (status)
		return status;
	while (set->steps[end].packet - first > femur_queue_room(queue))
		end -= set->steps[end].packet - first - femur_queue_room(queue);
	for (uint32_t i = *next; femur_any_tool() && i < end; i++) {
		if (set->steps[i].lowering == FEMUR_LOWERED_TO_PACKET)
			tell_tools(plan->nodes[plan->schedule.steps[i].node].work, stream,
				   set->packets[set->steps[i].packet].kernarg_address);
	}
	femur_queue_dispatch_batch(queue, &set->packets[first], set->steps[end].packet - first,
				   segment->awaited && end == segment->end_step);
	femur_queue_expect_hostcalls(queue);
	femur_stream_end(stream, queue);
	*next = end;
	return FEMUR_OK;
}

void femur_packet_sets_destroy(struct femur_plan *plan)
{
	for (struct femur_packet_set *set; (set = plan->packet_sets); free(set)) {
		plan->packet_sets = set->next;
		femur_arguments_release(&set->arguments, set->device);
	}
}
