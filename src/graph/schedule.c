/*
 * Nodes are placed one by one, in the graph's order, with vector clocks. Each node has a number,
 * which is its index plus 2. The start of a launch is number 1, and its end has the last number;
 * both are on lane 0. A node's clock has, for each lane, the last number there that the node comes
 * after.
 */
#include "graph/schedule.h"

#include "queue/state.h"

#define START 1
#define FIRST_NODE 2
#define NO_LANE UINT32_MAX

struct placement {
	uint32_t lane, group;
	uint32_t first_wait, end_wait; /* Until the segments exist, the waits are numbers. */
	uint32_t segment;
	bool awaited;
};

struct lane {
	uint32_t last;	/* The number of its last node. */
	uint32_t group; /* The number of the first of the nodes that may run beside that one. */
};

struct scheduler {
	const femur_order *order;
	struct femur_schedule *schedule;
	struct femur_device *home; /* The device of lane 0. */
	uint32_t end;
	/* Some node may block its queue, so there may be more lanes than a device has queues. */
	bool waits_for_host;
	uint32_t width; /* The length of a clock. */
	uint32_t *clocks;
	struct placement *placements;
	struct lane lanes[FEMUR_MAX_LANES + FEMUR_MAX_DEVICES];
};

static uint32_t *clock_of(const struct scheduler *scheduler, uint32_t number)
{
	return &scheduler->clocks[(size_t)number * scheduler->width];
}

static void merge(const struct scheduler *scheduler, uint32_t into, uint32_t from)
{
	uint32_t *clock = clock_of(scheduler, into);
	const uint32_t *other = clock_of(scheduler, from);

	for (size_t lane = 0; lane < scheduler->schedule->lanes.count; lane++)
		clock[lane] = MAX(clock[lane], other[lane]);
}

static bool is_pageable_copy(const struct femur_node_work *work)
{
	return work->kind == FEMUR_NODE_COPY &&
	       !(work->operation.copy.to.allocation && work->operation.copy.from.allocation);
}

/* Where the work has to run, or had best run. It is NULL if that makes no difference. */
static struct femur_device *device_for(const struct femur_node_work *work)
{
	struct femur_copy copy;

	if (work->kind == FEMUR_NODE_FILL) {
		copy.to = work->operation.fill.to;
		return femur_pitched_gpu(femur_pitched_locate(&copy.to, false));
	}
	if (work->kind == FEMUR_NODE_COPY && !femur_node_work_locate_copy(work, &copy))
		return femur_pitched_gpu(&copy.to) ?: femur_pitched_gpu(&copy.from);
	return work->device;
}

/* Finds the home device, and bounds the number of lanes by that of the graph's forks. */
static void survey(struct scheduler *scheduler)
{
	size_t branches = 0, children = 0;

	for (size_t i = 0; i < scheduler->order->count; i++) {
		const struct femur_node *node = scheduler->order->items[i].node;
		const struct femur_node_work *work = node->work;
		const struct femur_graph_edge *edge = TAILQ_FIRST(&node->out);

		scheduler->home = scheduler->home ?: device_for(work);
		scheduler->waits_for_host |=
			work->kind == FEMUR_NODE_HOST_FUNCTION || work->kind == FEMUR_NODE_VALUES ||
			work->kind == FEMUR_NODE_AWAIT || is_pageable_copy(work);
		branches += !node->in_count;
		children += femur_node_has_children(node);
		while (edge && (edge = TAILQ_NEXT(edge, among_out)))
			branches++;
	}
	branches = MAX(branches - children, 1) * femur_machine.device_count;
	scheduler->width = MIN(branches, FEMUR_MAX_LANES) + femur_machine.device_count;
}

static uint64_t successors(const struct femur_node *node)
{
	uint64_t hash = 0;

	for (const struct femur_graph_edge *edge = TAILQ_FIRST(&node->out); edge;
	     edge = TAILQ_NEXT(edge, among_out))
		hash += femur_hash_member(edge->to->index);
	return hash;
}

/*
 * Whether the work is one packet that can run beside others of its queue. A queue may have to be
 * idle to get scratch memory, and a tool that wants times gives each kernel the barrier bit.
 */
static bool can_overlap(const struct femur_node_work *work)
{
	const struct femur_launch *launch = &work->operation.launch;

	if (femur_tools.need_separate_branches)
		return false;
	if (work->kind != FEMUR_NODE_LAUNCH)
		return work->kind == FEMUR_NODE_FILL && !femur_tools.need_times;
	return femur_launch_is_one_packet(launch) && !launch->kernel->private_bytes &&
	       !launch->kernel->dynamic_stack && !femur_tools.need_times;
}

/*
 * Kernels with the same predecessors and the same successors are twins. They lose nothing by
 * sharing a queue, where they run side by side, and that takes no signal.
 */
static bool is_twin_of_previous(const struct scheduler *scheduler, uint32_t number)
{
	const struct femur_ordered_node *item = &scheduler->order->items[number - FIRST_NODE];

	return number > FIRST_NODE && item->dependencies == item[-1].dependencies &&
	       item->parent == item[-1].parent && can_overlap(item->node->work) &&
	       can_overlap(item[-1].node->work) &&
	       successors(item->node) == successors(item[-1].node);
}

/* Whether a node on that lane would have to wait for another lane. */
static bool would_wait(const struct scheduler *scheduler, uint32_t number, uint32_t lane)
{
	const uint32_t *needs = clock_of(scheduler, number);
	const uint32_t *knows = clock_of(scheduler, scheduler->lanes[lane].last);

	for (size_t other = 0; other < scheduler->schedule->lanes.count; other++) {
		if (needs[other] > knows[other])
			return true;
	}
	return false;
}

/*
 * The best lane is one whose nodes all come before this one anyway. Next comes a new lane, and last
 * the one that has been left alone the longest. Of two otherwise equal lanes, one with no wait
 * wins. It returns the number of lanes to ask for a new one.
 */
static uint32_t choose_lane(const struct scheduler *scheduler, uint32_t number,
			    struct femur_device *device)
{
	const struct femur_schedule *schedule = scheduler->schedule;
	const uint32_t *needs = clock_of(scheduler, number);
	const uint32_t previous = scheduler->placements[number - 1].lane;
	uint32_t best = NO_LANE, count = 0;
	uint64_t least = UINT64_MAX;

	if (is_twin_of_previous(scheduler, number) && schedule->lanes.items[previous] == device)
		return previous;
	for (uint32_t lane = 0; lane < schedule->lanes.count; lane++) {
		if (schedule->lanes.items[lane] != device)
			continue;

		const uint32_t last = scheduler->lanes[lane].last;
		const bool delays = last > needs[lane];
		const uint64_t cost = (uint64_t)delays << 33 |
				      (uint64_t)would_wait(scheduler, number, lane) << 32 |
				      (delays ? last : 0);

		count++;
		if (cost < least) {
			least = cost;
			best = lane;
		}
	}

	const uint32_t limit =
		scheduler->waits_for_host || !device || femur_tools.need_separate_branches
			? FEMUR_MAX_LANES
			: femur_settings.queues_per_priority;
	const bool may_add = count < limit &&
			     schedule->lanes.count + femur_machine.device_count <= scheduler->width;

	return !count || (least >> 33 && may_add) ? schedule->lanes.count : best;
}

/* Returns the latest dependency on another lane that the clock `known` does not cover, or 0. */
static uint32_t next_wait(const struct scheduler *scheduler, uint32_t number, const uint32_t *known)
{
	const uint32_t *needs = clock_of(scheduler, number);
	uint32_t latest = 0;

	for (size_t lane = 0; lane < scheduler->schedule->lanes.count; lane++) {
		if (needs[lane] > known[lane])
			latest = MAX(latest, needs[lane]);
	}
	return latest;
}

/* Row 0 of the clocks is scratch space. Returns false if memory ran out. */
static bool place(struct scheduler *scheduler, uint32_t number, uint32_t lane_index)
{
	struct femur_schedule *schedule = scheduler->schedule;
	struct placement *placement = &scheduler->placements[number];
	struct lane *lane = &scheduler->lanes[lane_index];
	uint32_t *clock = clock_of(scheduler, number), *known = clock_of(scheduler, 0);

	memset(known, 0, scheduler->width * sizeof(*known));
	merge(scheduler, 0, lane->last);
	placement->first_wait = schedule->waits.count;
	for (uint32_t awaited; (awaited = next_wait(scheduler, number, known));) {
		if (!FEMUR_PUSH(schedule->waits, awaited))
			return false;
		scheduler->placements[awaited].awaited = true;
		merge(scheduler, 0, awaited);
	}
	placement->end_wait = schedule->waits.count;
	if (placement->end_wait > placement->first_wait || clock[lane_index] >= lane->group)
		lane->group = number;
	placement->lane = lane_index;
	placement->group = lane->group;
	merge(scheduler, number, 0);
	clock[lane_index] = lane->last = number;
	return true;
}

/* The roots of a child graph come after the node that holds it. */
static void enter_child(const struct scheduler *scheduler, const struct femur_node *holder)
{
	struct femur_graph *child = holder->child;

	child->unfinished = 0;
	for (size_t i = 0; i < child->nodes.count; i++) {
		const struct femur_node *node = child->nodes.items[i];

		if (node && !node->in_count)
			merge(scheduler, node->index + FIRST_NODE, holder->index + FIRST_NODE);
		child->unfinished += node != NULL;
	}
}

/* Passes a node's clock on. The last node of a child graph also finishes the node that holds it. */
static void finish(const struct scheduler *scheduler, const struct femur_node *node)
{
	for (;;) {
		const uint32_t number = node->index + FIRST_NODE,
			       parent = scheduler->order->items[node->index].parent;

		for (const struct femur_graph_edge *edge = TAILQ_FIRST(&node->out); edge;
		     edge = TAILQ_NEXT(edge, among_out))
			merge(scheduler, edge->to->index + FIRST_NODE, number);
		if (TAILQ_EMPTY(&node->out))
			merge(scheduler,
			      parent == FEMUR_NO_PARENT ? scheduler->end : parent + FIRST_NODE,
			      number);
		if (parent == FEMUR_NO_PARENT || --node->graph->unfinished)
			return;
		node = node->graph->parent;
	}
}

static bool place_all(struct scheduler *scheduler)
{
	struct femur_schedule *schedule = scheduler->schedule;

	if (!FEMUR_PUSH(schedule->lanes, scheduler->home) || !place(scheduler, START, 0))
		return false;
	for (uint32_t number = FIRST_NODE; number < scheduler->end; number++) {
		const struct femur_node *node = scheduler->order->items[number - FIRST_NODE].node;

		merge(scheduler, number, START);
		scheduler->placements[number].lane = NO_LANE;
		if (!femur_node_work_is_idle(node->work)) {
			struct femur_device *device = device_for(node->work) ?: scheduler->home;
			const uint32_t lane = choose_lane(scheduler, number, device);

			if ((lane == schedule->lanes.count &&
			     !FEMUR_PUSH(schedule->lanes, device)) ||
			    !place(scheduler, number, lane))
				return false;
			schedule->step_count++;
		}
		if (femur_node_has_children(node))
			enter_child(scheduler, node);
		else
			finish(scheduler, node);
	}
	return place(scheduler, scheduler->end, 0);
}

/* A segment ends before a node that waits, and after one that is awaited. */
static bool cut_segments(struct scheduler *scheduler)
{
	struct femur_schedule *schedule = scheduler->schedule;
	uint32_t open[COUNT_OF(scheduler->lanes)];

	for (uint32_t number = START; number <= scheduler->end; number++) {
		struct placement *at = &scheduler->placements[number];

		if (at->lane == NO_LANE)
			continue;
		/* The first node of a lane other than 0 always waits. */
		if (number == START || at->end_wait > at->first_wait ||
		    schedule->segments.items[open[at->lane]].awaited) {
			open[at->lane] = schedule->segments.count;
			if (!FEMUR_PUSH(schedule->segments,
					(struct femur_segment){ at->lane,
								.first_wait = at->first_wait,
								.end_wait = at->end_wait }))
				return false;
		}
		at->segment = open[at->lane];
		schedule->segments.items[at->segment].awaited = at->awaited;
		schedule->segments.items[at->segment].end_step +=
			number != START && number != scheduler->end;
	}
	for (size_t i = 0; i < schedule->waits.count; i++)
		schedule->waits.items[i] = scheduler->placements[schedule->waits.items[i]].segment;
	return true;
}

/* On entry, each segment's `end_step` is a count of steps. This turns it into an index. */
static bool list_steps(const struct scheduler *scheduler)
{
	struct femur_schedule *schedule = scheduler->schedule;

	if (!(schedule->steps = calloc(schedule->step_count + 1, sizeof(*schedule->steps))))
		return false;
	for (uint32_t i = 0, first = 0; i < schedule->segments.count; i++) {
		struct femur_segment *segment = &schedule->segments.items[i];
		const uint32_t count = segment->end_step;

		segment->first_step = segment->end_step = first;
		first += count;
	}
	for (uint32_t number = FIRST_NODE; number < scheduler->end; number++) {
		const struct placement *at = &scheduler->placements[number];

		if (at->lane != NO_LANE)
			schedule->steps[schedule->segments.items[at->segment].end_step++] =
				(struct femur_step){ number - FIRST_NODE, at->group };
	}
	return true;
}

/* Going backwards, an allocation is temporary if the last node that names it frees it. */
static bool list_memory_steps(const struct scheduler *scheduler)
{
	struct femur_schedule *schedule = scheduler->schedule;
	const uint64_t kept = femur_graphs_serial(), freed = femur_graphs_serial();
	const size_t length = schedule->lanes.count;

	for (size_t i = scheduler->order->count; i--;) {
		const struct femur_node_work *work = scheduler->order->items[i].node->work;

		if (!femur_node_work_is_memory(work))
			continue;

		struct femur_graph_allocation *allocation = work->memory.allocation;
		const bool frees = work->kind == FEMUR_NODE_FREE,
			   is_last = allocation->visit < kept;

		if (is_last)
			allocation->visit = frees ? freed : kept;
		if ((is_last || !frees) &&
		    !FEMUR_PUSH(schedule->memory_steps,
				(struct femur_memory_step){ allocation->memory, frees,
							    allocation->visit == freed,
							    clock_of(scheduler, i + FIRST_NODE) }))
			return false;
	}

	struct femur_memory_step *steps = schedule->memory_steps.items;
	const size_t count = schedule->memory_steps.count;

	if (count && !(schedule->memory_clocks = calloc(count, length * sizeof(uint32_t))))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct femur_memory_step step = steps[i];

		if (i < count / 2) {
			steps[i] = steps[count - 1 - i];
			steps[count - 1 - i] = step;
		}
		steps[i].clock = memcpy(&schedule->memory_clocks[i * length], steps[i].clock,
					length * sizeof(uint32_t));
	}
	return true;
}

enum femur_status femur_schedule_make(const femur_order *order, struct femur_schedule *schedule)
{
	struct scheduler scheduler = { order, schedule, .end = order->count + FIRST_NODE };

	survey(&scheduler);
	scheduler.clocks = calloc(scheduler.end + 1, scheduler.width * sizeof(*scheduler.clocks));
	scheduler.placements = calloc(scheduler.end + 1, sizeof(*scheduler.placements));

	const bool made = scheduler.clocks && scheduler.placements && place_all(&scheduler) &&
			  cut_segments(&scheduler) && list_steps(&scheduler) &&
			  list_memory_steps(&scheduler);

	free(scheduler.clocks);
	free(scheduler.placements);
	return made ? FEMUR_OK : FEMUR_NO_MEMORY;
}

void femur_schedule_free(struct femur_schedule *schedule)
{
	free(schedule->segments.items);
	free(schedule->steps);
	free(schedule->waits.items);
	free(schedule->memory_steps.items);
	free(schedule->memory_clocks);
	free(schedule->lanes.items);
}
