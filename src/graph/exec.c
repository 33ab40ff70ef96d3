#include "graph/exec.h"

#include "graph/packets.h"

FEMUR_DEFINE_HANDLES(femur_execs, struct femur_exec);

struct femur_exec *femur_exec_lock(void *pointer)
{
	struct femur_exec *exec = femur_handles_find(&femur_execs, pointer);

	if (!exec)
		return NULL;
	femur_mutex_lock(&exec->lock);
	if (exec->handle.live)
		return exec;
	femur_exec_unlock(exec);
	return NULL;
}

static void free_plan(void *data)
{
	struct femur_plan *plan = data;

	femur_packet_sets_destroy(plan);
	femur_plan_destroy_streams(plan);
	femur_graphs_lock();
	for (uint32_t i = 0; i < plan->node_count; i++)
		femur_node_work_release(plan->nodes[i].work);
	femur_object_refs_clear(&plan->object_refs);
	femur_graphs_unlock();
	femur_schedule_free(&plan->schedule);
	free(plan->branch_streams);
	free(plan->segment_ends);
	free(plan->index_of);
	free(plan->nested.items);
	free(plan);
}

static enum femur_status gather_object_refs(femur_object_refs *object_refs,
					    const struct femur_graph *graph,
					    const femur_order *order)
{
	enum femur_status status = femur_object_refs_copy(object_refs, &graph->object_refs);

	for (size_t i = 0; i < order->count && !status; i++) {
		if (order->items[i].node->child)
			status = femur_object_refs_copy(object_refs,
							&order->items[i].node->child->object_refs);
	}
	return status;
}

static int compare_serials(const void *a, const void *b)
{
	const struct femur_exec_node *const *left = a, *const *right = b;

	return ((*left)->node_serial > (*right)->node_serial) -
	       ((*left)->node_serial < (*right)->node_serial);
}

static enum femur_status index_nested_nodes(struct femur_plan *plan)
{
	for (uint32_t i = 0; i < plan->node_count; i++) {
		struct femur_exec_node *node = &plan->nodes[i];

		if (node->parent == FEMUR_NO_PARENT)
			continue;
		node->next_sibling = plan->nodes[node->parent].first_child;
		plan->nodes[node->parent].first_child = i;
		if (!FEMUR_PUSH(plan->nested, node))
			return FEMUR_NO_MEMORY;
	}
	if (plan->nested.count)
		qsort(plan->nested.items, plan->nested.count, sizeof(*plan->nested.items),
		      compare_serials);
	return FEMUR_OK;
}

static enum femur_status schedule(struct femur_plan *plan, const femur_order *order)
{
	enum femur_status status = femur_schedule_make(order, &plan->schedule);

	if (status)
		return status;
	plan->branch_streams = calloc(plan->schedule.lanes.count, sizeof(struct femur_stream *));
	plan->segment_ends = calloc(plan->schedule.segments.count, sizeof(struct femur_fence *));
	return plan->branch_streams && plan->segment_ends ? FEMUR_OK : FEMUR_NO_MEMORY;
}

static enum femur_status make_plan(struct femur_graph *graph, const femur_order *order,
				   struct femur_plan **out_plan)
{
	struct femur_plan *plan = calloc(1, sizeof(*plan) + order->count * sizeof(*plan->nodes));

	*out_plan = plan;
	if (!plan || !(plan->index_of = calloc(graph->nodes.count + 1, sizeof(*plan->index_of))))
		return FEMUR_NO_MEMORY;
	plan->version = 1;
	plan->id_count = graph->nodes.count;
	plan->node_count = order->count;
	for (uint32_t i = 0; i < plan->node_count; i++) {
		const struct femur_ordered_node *place = &order->items[i];

		plan->nodes[i] = (struct femur_exec_node){
			.work = femur_node_work_retain(place->node->work),
			.changed = plan->version,
			.node_serial = place->node->serial,
			.dependencies = place->dependencies,
			.parent = place->parent,
		};
		if (place->parent == FEMUR_NO_PARENT)
			plan->index_of[place->node->id] = i;
	}
	return schedule(plan, order) ?: index_nested_nodes(plan) ?: gather_object_refs(&plan->object_refs, graph, order);
}

enum femur_status femur_exec_create(struct femur_graph *graph, bool frees_on_launch,
				    struct femur_exec **out_exec)
{
	struct femur_exec *exec = femur_handles_find(&femur_execs, graph->instance);
	struct femur_plan *plan = NULL;
	femur_order order = { 0 };

	/* Two would share their memory. */
	if (graph->has_memory_nodes && exec && exec->graph_serial == graph->serial)
		return femur_fail(FEMUR_UNSUPPORTED,
				  "a graph with memory nodes has one executable graph at a time");

	enum femur_status status = femur_graph_order(graph, &order);

	if (!status)
		status = make_plan(graph, &order, &plan);
	free(order.items);
	if (!status && !(exec = femur_handles_allocate(&femur_execs)))
		status = femur_fail(FEMUR_NO_MEMORY, "no room for another executable graph");
	if (status) {
		if (plan)
			free_plan(plan);
		return status;
	}
	plan->frees_on_launch = frees_on_launch;
	exec->lock.rank = FEMUR_RANK_EXECUTABLE_GRAPH;
	exec->serial = femur_graphs_serial();
	exec->graph_serial = graph->serial;
	exec->plan = plan;
	femur_handle_publish(&exec->handle);
	*out_exec = graph->instance = exec;
	return FEMUR_OK;
}

void femur_exec_destroy(struct femur_exec *exec)
{
	struct femur_plan *plan = exec->plan;
	struct femur_fence *fence;

	femur_handle_revoke(&exec->handle);
	femur_exec_unlock(exec);
	femur_handles_free(&femur_execs, exec);
	/* Without a fence there is no telling when the device is done with the arguments. */
	if (!femur_shutting_down() && !femur_sync_point_fence(plan->last_launch, &fence))
		femur_graphs_after(fence, free_plan, plan);
}

struct femur_exec_node *femur_exec_find_node(struct femur_exec *exec, const struct femur_node *node)
{
	struct femur_plan *plan = exec->plan;
	uint32_t i = node->id < plan->id_count ? plan->index_of[node->id] : 0;

	if (i < plan->node_count && plan->nodes[i].node_serial == node->serial)
		return &plan->nodes[i];
	if (!plan->nested.count)
		return NULL;

	const struct femur_exec_node *key =
		&(struct femur_exec_node){ .node_serial = node->serial };
	struct femur_exec_node **found =
		bsearch(&key, plan->nested.items, plan->nested.count, sizeof(key), compare_serials);

	return found ? *found : NULL;
}

enum femur_mismatch femur_exec_node_compare(const struct femur_exec_node *node,
					    const struct femur_node_work *work)
{
	const struct femur_node_work *old = node->work;

	if (work->kind != old->kind)
		return FEMUR_MISMATCH_KIND;
	if (work->kind == FEMUR_NODE_COPY && work->operation.variant && old->operation.variant &&
	    work->operation.variant != old->operation.variant)
		return FEMUR_MISMATCH_VARIANT;
	if (work->kind == FEMUR_NODE_LAUNCH && work->device != old->device)
		return FEMUR_MISMATCH_DEVICE;
	return FEMUR_MISMATCH_NONE;
}

void femur_exec_set_work(struct femur_exec *exec, struct femur_exec_node *node,
			 struct femur_node_work *work)
{
	if (work == node->work)
		return;
	if (!femur_node_work_same(work, node->work))
		node->changed = ++exec->plan->version;
	femur_node_work_release(node->work);
	node->work = femur_node_work_retain(work);
}

void femur_exec_enable(struct femur_exec *exec, struct femur_exec_node *node, bool enabled)
{
	if (node->disabled == enabled)
		node->changed = ++exec->plan->version;
	node->disabled = !enabled;
}

static int compare_places(const void *a, const void *b)
{
	const struct femur_exec_node *const *left = a, *const *right = b;

	return (*left > *right) - (*left < *right);
}

/* What an update is for: the nodes at any depth within `parent`, or without one all nodes. */
struct selection {
	struct femur_plan *plan;
	const struct femur_exec_node *parent;
	femur_exec_node_list within; /* In the plan's order. */
};

static enum femur_status select_nodes(struct selection *selection)
{
	struct femur_exec_node *const nodes = selection->plan->nodes;
	const struct femur_exec_node *holder = selection->parent;
	femur_exec_node_list *within = &selection->within;

	for (size_t done = 0; holder;
	     holder = done < within->count ? within->items[done++] : NULL) {
		for (uint32_t i = holder->first_child; i; i = nodes[i].next_sibling) {
			if (!FEMUR_PUSH(*within, &nodes[i]))
				return FEMUR_NO_MEMORY;
		}
	}
	if (within->count)
		qsort(within->items, within->count, sizeof(*within->items), compare_places);
	return FEMUR_OK;
}

static struct femur_exec_node *selected(const struct selection *selection, size_t index)
{
	return selection->within.items ? selection->within.items[index]
				       : &selection->plan->nodes[index];
}

/* The schedule stays, so the new graph must have the same edges and the same nesting. */
static struct femur_update_result compare_graphs(const struct selection *selection,
						 const femur_order *order)
{
	const struct femur_exec_node *parent = selection->parent, *nodes = selection->plan->nodes;

	if (order->count != (parent ? selection->within.count : selection->plan->node_count))
		return (struct femur_update_result){ FEMUR_MISMATCH_SHAPE, NULL };
	for (size_t i = 0; i < order->count; i++) {
		const struct femur_ordered_node *place = &order->items[i];
		const struct femur_exec_node *node = selected(selection, i);
		enum femur_mismatch mismatch = femur_exec_node_compare(node, place->node->work);

		const struct femur_exec_node *holder = place->parent == FEMUR_NO_PARENT
							       ? parent
							       : selected(selection, place->parent);

		if (!mismatch &&
		    (node->dependencies != place->dependencies ||
		     holder != (node->parent == FEMUR_NO_PARENT ? NULL : &nodes[node->parent])))
			mismatch = FEMUR_MISMATCH_SHAPE;
		if (mismatch)
			return (struct femur_update_result){ mismatch, place->node };
	}
	return (struct femur_update_result){ FEMUR_MISMATCH_NONE, NULL };
}

static void drop_object_refs(void *object_refs)
{
	femur_graphs_lock();
	femur_object_refs_clear(object_refs);
	femur_graphs_unlock();
	free(object_refs);
}

/* What the old work kept alive is let go when the launches so far have ended. */
static enum femur_status replace_object_refs(struct femur_plan *plan,
					     const struct femur_graph *graph,
					     const femur_order *order)
{
	femur_object_refs *object_refs = calloc(1, sizeof(*object_refs));
	struct femur_fence *fence = NULL;

	if (!object_refs)
		return FEMUR_NO_MEMORY;

	enum femur_status status = gather_object_refs(object_refs, graph, order);

	if (!status && plan->object_refs.count)
		status = femur_sync_point_fence(plan->last_launch, &fence);
	if (!status) {
		femur_object_refs old = plan->object_refs;

		plan->object_refs = *object_refs;
		*object_refs = old;
	}
	femur_graphs_after(fence, drop_object_refs, object_refs);
	return status;
}

enum femur_status femur_exec_update(struct femur_exec *exec, struct femur_exec_node *parent,
				    struct femur_graph *graph,
				    struct femur_update_result *out_outcome)
{
	struct femur_plan *plan = exec->plan;
	struct selection selection = { .plan = plan, .parent = parent };
	femur_order order = { 0 };
	enum femur_status status = femur_graph_order(graph, &order) ?: select_nodes(&selection);

	if (!status)
		*out_outcome = compare_graphs(&selection, &order);
	if (!status && !out_outcome->mismatch) {
		status = parent ? gather_object_refs(&plan->object_refs, graph, &order)
				: replace_object_refs(plan, graph, &order);
		for (size_t i = 0; i < order.count && !status; i++)
			femur_exec_set_work(exec, selected(&selection, i),
					    order.items[i].node->work);
	}
	free(selection.within.items);
	free(order.items);
	return status;
}
