#include "graph/packets.h"

#include "graph/arguments.h"
#include "hostcall/hostcall.h"
#include "launch/dispatch.h"
#include "launch/packet.h"

/* One set runs, one waits behind it, and one can be written. */
#define SETS_PER_QUEUE 3

/* Returns how the node runs on that device and, if as a packet, the launch to make it from. */
static enum femur_status lower(const struct femur_exec_node *node, struct femur_device *device,
			       struct femur_builtin_launch *builtin,
			       const struct femur_launch **out_launch,
			       enum femur_lowering *out_lowering)
{
	const struct femur_node_work *work = node->work;
	const struct femur_launch *launch = &builtin->launch;
	enum femur_status status = FEMUR_OK;
	struct femur_copy copy;

	*out_lowering = FEMUR_LOWERED_TO_NOTHING;
	if (femur_exec_node_is_idle(node))
		return FEMUR_OK;
	builtin->launch.kernel = NULL;
	if (work->kind == FEMUR_NODE_COPY)
		status = femur_node_work_locate_copy(work, &copy)
				 ?: femur_copy_lower(&copy, device, builtin);
	else if (work->kind == FEMUR_NODE_FILL)
		status = femur_fill_lower(&work->operation.fill, device, builtin);
	else if (work->kind == FEMUR_NODE_LAUNCH && work->device == device)
		launch = &work->operation.launch;
	*out_launch = launch;
	/* A tool that wants times needs a fence for each node, which a ready-made packet lacks. */
	*out_lowering = !status && launch->kernel && femur_launch_is_one_packet(launch) &&
					!femur_tools.need_times
				? FEMUR_LOWERED_TO_PACKET
				: FEMUR_LOWERED_TO_STREAM;
	return status;
}

/* A node's room only grows, so one that alternates between two kernels soon stops moving others. */
static enum femur_status lay_out(struct femur_packet_set *set, const struct femur_plan *plan)
{
	struct femur_device *device = femur_queue_device(set->hardware);
	uint32_t packets = 0, level = UINT32_MAX;
	struct femur_builtin_launch builtin;
	const struct femur_launch *launch;
	size_t bytes = 0;

	set->version = 0;
	for (uint32_t i = 0; i < plan->node_count; i++) {
		struct femur_lowered_node *node = &set->nodes[i];
		enum femur_status status =
			lower(&plan->nodes[i], device, &builtin, &launch, &node->lowering);

		if (status)
			return status;
		node->packet = packets;
		node->offset = bytes;
		if (node->lowering == FEMUR_LOWERED_TO_PACKET) {
			/* Only a level's first packet has the barrier bit, so the rest may overlap.
			 */
			set->packets[packets++].header = (plan->nodes[i].level != level)
							 << HSA_PACKET_HEADER_BARRIER;
			level = plan->nodes[i].level;
			node->room = MAX(node->room, femur_launch_padded_bytes(launch->kernel));
		}
		bytes += node->room;
	}
	set->nodes[plan->node_count].packet = packets;
	for (uint32_t i = plan->node_count, end = i; i--;)
		set->nodes[i].batch_end = end =
			set->nodes[i].lowering == FEMUR_LOWERED_TO_STREAM ? i : end;
	return femur_arguments_reserve(&set->arguments, device, bytes);
}

/* Writes the nodes that are out of date. Returns FEMUR_NOT_READY if one no longer fits the layout.
 */
static enum femur_status write_nodes(struct femur_packet_set *set, const struct femur_plan *plan)
{
	struct femur_device *device = femur_queue_device(set->hardware);
	struct femur_builtin_launch builtin;
	const struct femur_launch *launch;
	enum femur_lowering lowering;
	char *last_byte = NULL;

	for (uint32_t i = 0; i < plan->node_count; i++) {
		const struct femur_lowered_node *node = &set->nodes[i];

		if (plan->nodes[i].changed <= set->version)
			continue;

		enum femur_status status =
			lower(&plan->nodes[i], device, &builtin, &launch, &lowering);

		if (status || lowering != node->lowering)
			return status ?: FEMUR_NOT_READY;
		if (lowering != FEMUR_LOWERED_TO_PACKET)
			continue;
		if (femur_launch_padded_bytes(launch->kernel) > node->room)
			return FEMUR_NOT_READY;
		if (!femur_hostcall_ready(set->hardware, launch->kernel) &&
		    (status = femur_hostcall_prepare(set->hardware, launch->kernel)))
			return status;

		hsa_kernel_dispatch_packet_t *packet = &set->packets[node->packet];
		const uint16_t header = packet->header;

		femur_launch_write(launch, set->hardware, set->arguments.base + node->offset,
				   packet);
		packet->header = header;
		last_byte = (char *)packet->kernarg_address + launch->kernel->kernarg_bytes;
	}
	if (last_byte && device->queue->kernarg_in_vram)
		femur_kernarg_flush(last_byte);
	return FEMUR_OK;
}

static enum femur_status refresh(struct femur_packet_set *set, const struct femur_plan *plan,
				 uint32_t stack_bytes)
{
	bool patchable = set->version && set->stack_bytes == stack_bytes;
	enum femur_status status = patchable ? write_nodes(set, plan) : FEMUR_NOT_READY;

	while (status == FEMUR_NOT_READY && !(status = lay_out(set, plan)))
		status = write_nodes(set, plan);
	set->version = status ? 0 : plan->version;
	set->stack_bytes = stack_bytes;
	set->rewritten = true;
	return status;
}

static struct femur_packet_set *create(const struct femur_plan *plan, struct femur_queue *hardware)
{
	const size_t count = plan->node_count + (size_t)1;
	struct femur_packet_set *set =
		calloc(1, sizeof(*set) + count * (sizeof(*set->nodes) + sizeof(*set->packets)));

	if (set) {
		set->hardware = hardware;
		set->packets = (void *)(set->nodes + count);
	}
	return set;
}

enum femur_status femur_packet_set_obtain(struct femur_plan *plan, struct femur_queue *queue,
					  struct femur_packet_set **out_set)
{
	struct femur_queue *hardware = femur_queue_hardware(queue);
	const uint32_t stack_bytes = femur_queue_device(queue)->stack_bytes;
	struct femur_packet_set *set, **link;
	unsigned busy = 0;

	for (set = plan->packet_sets; set; set = set->next) {
		*out_set = set;
		if (set->hardware == hardware && set->version == plan->version &&
		    set->stack_bytes == stack_bytes)
			return FEMUR_OK;
	}
	for (link = &plan->packet_sets; (set = *link); link = &set->next) {
		if (set->hardware == hardware && !femur_sync_point_finish(set->last_use, false))
			break;
		busy += set->hardware == hardware;
	}
	if (!set && busy < SETS_PER_QUEUE && !(set = *link = create(plan, hardware)))
		return FEMUR_NO_MEMORY;
	*out_set = set;
	return set ? refresh(set, plan, stack_bytes) : FEMUR_OK;
}

static FEMUR_COLD void tell_tools(const struct femur_node_work *work,
				  const struct femur_stream *stream, const void *arguments)
{
	struct femur_tool_work told = { work->kind == FEMUR_NODE_COPY ? FEMUR_TOOL_COPY
								      : FEMUR_TOOL_FILL,
					*FEMUR_TOOL_STREAM(stream), .name = "node" };

	if (work->kind == FEMUR_NODE_LAUNCH)
		told = femur_launch_for_tools(stream, &work->operation.launch);
	FEMUR_NOTIFY(submit_begin, &told);
	FEMUR_NOTIFY(dispatch, arguments);
	FEMUR_NOTIFY(submit_end);
}

void femur_packet_set_submit(struct femur_packet_set *set, const struct femur_plan *plan,
			     const struct femur_stream *stream, struct femur_queue *queue,
			     uint32_t *next)
{
	const uint32_t first = set->nodes[*next].packet;
	uint32_t end = set->nodes[*next].batch_end;

	while (set->nodes[end].packet - first > femur_queue_room(queue))
		end -= set->nodes[end].packet - first - femur_queue_room(queue);
	for (uint32_t i = *next; femur_any_tool() && i < end; i++) {
		if (set->nodes[i].lowering == FEMUR_LOWERED_TO_PACKET)
			tell_tools(plan->nodes[i].work, stream,
				   set->packets[set->nodes[i].packet].kernarg_address);
	}
	if (set->rewritten)
		femur_queue_acquire_system(queue);
	femur_queue_dispatch_batch(queue, &set->packets[first], set->nodes[end].packet - first);
	femur_queue_expect_hostcalls(queue);
	set->rewritten = false;
	set->last_use = (struct femur_sync_point){ queue, femur_queue_position(queue) };
	*next = end;
}

void femur_packet_sets_destroy(struct femur_plan *plan)
{
	for (struct femur_packet_set *set; (set = plan->packet_sets); free(set)) {
		plan->packet_sets = set->next;
		femur_arguments_release(&set->arguments, femur_queue_device(set->hardware));
	}
}
