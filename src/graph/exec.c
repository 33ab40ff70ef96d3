#include "graph/exec.h"

#include "graph/replay.h"

FEMUR_DEFINE_HANDLES(femur_execs, struct femur_exec);

struct femur_exec *femur_exec_lock(void *pointer)
{
	struct femur_exec *exec = femur_handles_find(&femur_execs, pointer);

	if (!exec)
		return NULL;
	pthread_mutex_lock(&exec->lock);
	if (exec->handle.live)
		return exec;
	femur_exec_unlock(exec);
	return NULL;
}

static void free_plan(void *data)
{
	struct femur_plan *plan = data;

	femur_replays_destroy(plan);
	for (int i = 0; i < femur_machine.device_count; i++) {
		if (plan->helpers[i])
			femur_stream_destroy(plan->helpers[i]);
	}
	femur_graphs_lock();
	for (uint32_t i = 0; i < plan->task_count; i++)
		femur_work_release(plan->tasks[i].work);
	femur_shares_clear(&plan->shares);
	femur_graphs_unlock();
	free(plan->task_of);
	free(plan->nested.items);
	free(plan);
}

/* A fence after all launches so far. */
static enum femur_status last_fence(const struct femur_plan *plan, struct femur_fence **out_fence)
{
	*out_fence = NULL;
	return plan->queue ? femur_queue_fence(plan->queue, plan->position, out_fence) : FEMUR_OK;
}

static enum femur_status gather_shares(femur_shares *shares, const struct femur_graph *graph,
				       const femur_order *order)
{
	enum femur_status status = femur_shares_copy(shares, &graph->shares);

	for (size_t i = 0; i < order->count && !status; i++) {
		if (order->items[i].node->child)
			status = femur_shares_copy(shares, &order->items[i].node->child->shares);
	}
	return status;
}

static int compare_serials(const void *a, const void *b)
{
	const struct femur_task *const *left = a, *const *right = b;

	return ((*left)->node_serial > (*right)->node_serial) -
	       ((*left)->node_serial < (*right)->node_serial);
}

static enum femur_status index_nested_tasks(struct femur_plan *plan)
{
	for (uint32_t i = 0; i < plan->task_count; i++) {
		struct femur_task *task = &plan->tasks[i];

		if (task->parent == FEMUR_NO_PARENT)
			continue;
		task->next_beside = plan->tasks[task->parent].first_within;
		plan->tasks[task->parent].first_within = i;
		if (!FEMUR_PUSH(plan->nested, task))
			return FEMUR_NO_MEMORY;
	}
	if (plan->nested.count)
		qsort(plan->nested.items, plan->nested.count, sizeof(*plan->nested.items),
		      compare_serials);
	return FEMUR_OK;
}

static enum femur_status make_plan(struct femur_graph *graph, const femur_order *order,
				   struct femur_plan **out_plan)
{
	struct femur_plan *plan = calloc(1, sizeof(*plan) + order->count * sizeof(*plan->tasks));

	*out_plan = plan;
	if (!plan || !(plan->task_of = calloc(graph->nodes.count + 1, sizeof(*plan->task_of))))
		return FEMUR_NO_MEMORY;
	plan->version = 1;
	plan->id_count = graph->nodes.count;
	plan->task_count = order->count;
	for (uint32_t i = 0; i < plan->task_count; i++) {
		const struct femur_rank *place = &order->items[i];

		plan->tasks[i] = (struct femur_task){
			.work = femur_work_retain(place->node->work),
			.changed = plan->version,
			.node_serial = place->node->serial,
			.level = place->level,
			.parent = place->parent,
			.in_count = place->node->in_count,
		};
		if (place->parent == FEMUR_NO_PARENT)
			plan->task_of[place->node->id] = i;
	}
	return index_nested_tasks(plan) ?: gather_shares(&plan->shares, graph, order);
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
	if (!status && !(exec = femur_handles_take(&femur_execs)))
		status = femur_fail(FEMUR_NO_MEMORY, "no room for another executable graph");
	if (status) {
		if (plan)
			free_plan(plan);
		return status;
	}
	plan->frees_on_launch = frees_on_launch;
	pthread_mutex_init(&exec->lock, NULL);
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
	femur_handles_give(&femur_execs, exec);
	/* Without a fence there is no telling when the device is done with the arguments. */
	if (!femur_ending() && !last_fence(plan, &fence))
		femur_graphs_after(fence, free_plan, plan);
}

struct femur_task *femur_exec_task(struct femur_exec *exec, const struct femur_node *node)
{
	struct femur_plan *plan = exec->plan;
	uint32_t i = node->id < plan->id_count ? plan->task_of[node->id] : 0;

	if (i < plan->task_count && plan->tasks[i].node_serial == node->serial)
		return &plan->tasks[i];
	if (!plan->nested.count)
		return NULL;

	const struct femur_task *key = &(struct femur_task){ .node_serial = node->serial };
	struct femur_task **found =
		bsearch(&key, plan->nested.items, plan->nested.count, sizeof(key), compare_serials);

	return found ? *found : NULL;
}

enum femur_mismatch femur_task_compare(const struct femur_task *task, const struct femur_work *work)
{
	const struct femur_work *old = task->work;

	if (work->kind != old->kind)
		return FEMUR_MISMATCH_KIND;
	if (work->variant != old->variant && work->variant && old->variant)
		return FEMUR_MISMATCH_VARIANT;
	if (work->kind == FEMUR_WORK_LAUNCH && work->device != old->device)
		return FEMUR_MISMATCH_DEVICE;
	return FEMUR_MISMATCH_NONE;
}

void femur_exec_set_work(struct femur_exec *exec, struct femur_task *task, struct femur_work *work)
{
	if (work == task->work)
		return;
	if (!femur_work_same(work, task->work))
		task->changed = ++exec->plan->version;
	femur_work_release(task->work);
	task->work = femur_work_retain(work);
}

void femur_exec_enable(struct femur_exec *exec, struct femur_task *task, bool enabled)
{
	if (task->disabled == enabled)
		task->changed = ++exec->plan->version;
	task->disabled = !enabled;
}

static int compare_places(const void *a, const void *b)
{
	const struct femur_task *const *left = a, *const *right = b;

	return (*left > *right) - (*left < *right);
}

/* What an update is for: the tasks at any depth within `parent`, or without one all tasks. */
struct selection {
	struct femur_plan *plan;
	const struct femur_task *parent;
	femur_task_list within; /* In the plan's order. */
};

static enum femur_status select_tasks(struct selection *selection)
{
	struct femur_task *const tasks = selection->plan->tasks;
	const struct femur_task *holder = selection->parent;
	femur_task_list *within = &selection->within;

	for (size_t done = 0; holder;
	     holder = done < within->count ? within->items[done++] : NULL) {
		for (uint32_t i = holder->first_within; i; i = tasks[i].next_beside) {
			if (!FEMUR_PUSH(*within, &tasks[i]))
				return FEMUR_NO_MEMORY;
		}
	}
	if (within->count)
		qsort(within->items, within->count, sizeof(*within->items), compare_places);
	return FEMUR_OK;
}

static struct femur_task *selected(const struct selection *selection, size_t index)
{
	return selection->within.items ? selection->within.items[index]
				       : &selection->plan->tasks[index];
}

/* Equal levels mean that the order of the tasks keeps every edge of the new graph. */
static struct femur_verdict judge(const struct selection *selection, const femur_order *order)
{
	const struct femur_task *parent = selection->parent;
	const uint32_t first_level = parent ? parent->level + 1 : 0;

	if (order->count != (parent ? selection->within.count : selection->plan->task_count))
		return (struct femur_verdict){ FEMUR_MISMATCH_SHAPE, NULL };
	for (size_t i = 0; i < order->count; i++) {
		const struct femur_rank *place = &order->items[i];
		const struct femur_task *task = selected(selection, i);
		enum femur_mismatch mismatch = femur_task_compare(task, place->node->work);

		if (!mismatch && (task->level != first_level + place->level ||
				  task->in_count != place->node->in_count))
			mismatch = FEMUR_MISMATCH_SHAPE;
		if (mismatch)
			return (struct femur_verdict){ mismatch, place->node };
	}
	return (struct femur_verdict){ FEMUR_MISMATCH_NONE, NULL };
}

static void drop_shares(void *shares)
{
	femur_graphs_lock();
	femur_shares_clear(shares);
	femur_graphs_unlock();
	free(shares);
}

/* What the old work kept alive is let go when the launches so far have ended. */
static enum femur_status replace_shares(struct femur_plan *plan, const struct femur_graph *graph,
					const femur_order *order)
{
	femur_shares *shares = calloc(1, sizeof(*shares));
	struct femur_fence *fence = NULL;

	if (!shares)
		return FEMUR_NO_MEMORY;

	enum femur_status status = gather_shares(shares, graph, order);

	if (!status && plan->shares.count)
		status = last_fence(plan, &fence);
	if (!status) {
		femur_shares old = plan->shares;

		plan->shares = *shares;
		*shares = old;
	}
	femur_graphs_after(fence, drop_shares, shares);
	return status;
}

enum femur_status femur_exec_update(struct femur_exec *exec, struct femur_task *parent,
				    struct femur_graph *graph, struct femur_verdict *out_verdict)
{
	struct femur_plan *plan = exec->plan;
	struct selection selection = { .plan = plan, .parent = parent };
	femur_order order = { 0 };
	enum femur_status status = femur_graph_order(graph, &order) ?: select_tasks(&selection);

	if (!status)
		*out_verdict = judge(&selection, &order);
	if (!status && !out_verdict->mismatch) {
		status = parent ? gather_shares(&plan->shares, graph, &order)
				: replace_shares(plan, graph, &order);
		for (size_t i = 0; i < order.count && !status; i++)
			femur_exec_set_work(exec, selected(&selection, i),
					    order.items[i].node->work);
	}
	free(selection.within.items);
	free(order.items);
	return status;
}
