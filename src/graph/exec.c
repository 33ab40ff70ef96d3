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
	return gather_shares(&plan->shares, graph, order);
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
	for (i = 0; node->graph->parent && i < plan->task_count; i++) {
		if (plan->tasks[i].node_serial == node->serial)
			return &plan->tasks[i];
	}
	return NULL;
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

/* Marks the tasks within a parent, which come after it, and counts them. */
static size_t select_tasks(struct femur_plan *plan, const struct femur_task *parent)
{
	size_t count = 0;

	for (uint32_t i = 0; i < plan->task_count; i++) {
		struct femur_task *task = &plan->tasks[i];
		const struct femur_task *holder =
			task->parent == FEMUR_NO_PARENT ? NULL : &plan->tasks[task->parent];

		task->selected = holder == parent || (holder && holder->selected);
		count += task->selected;
	}
	return count;
}

/* Equal levels mean that the order of the tasks keeps every edge of the new graph. */
static struct femur_verdict judge(struct femur_plan *plan, const struct femur_task *parent,
				  const femur_order *order)
{
	const uint32_t first_level = parent ? parent->level + 1 : 0;
	const struct femur_task *task = plan->tasks;

	if (select_tasks(plan, parent) != order->count)
		return (struct femur_verdict){ FEMUR_MISMATCH_SHAPE, NULL };
	for (size_t i = 0; i < order->count; i++, task++) {
		const struct femur_rank *place = &order->items[i];

		while (!task->selected)
			task++;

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
	struct femur_task *task = plan->tasks;
	femur_order order = { 0 };
	enum femur_status status = femur_graph_order(graph, &order);

	if (!status)
		*out_verdict = judge(plan, parent, &order);
	if (!status && !out_verdict->mismatch) {
		status = parent ? gather_shares(&plan->shares, graph, &order)
				: replace_shares(plan, graph, &order);
		for (size_t i = 0; i < order.count && !status; task++) {
			if (task->selected)
				femur_exec_set_work(exec, task, order.items[i++].node->work);
		}
	}
	free(order.items);
	return status;
}
