#include "graph/graph.h"

FEMUR_DEFINE_HANDLES(femur_graphs, struct femur_graph);
FEMUR_DEFINE_HANDLES(femur_nodes, struct femur_node);

enum femur_status femur_graph_create(struct femur_graph **out_graph)
{
	struct femur_graph *graph = femur_handles_allocate(&femur_graphs);

	if (!graph)
		return femur_fail(FEMUR_NO_MEMORY, "no room for another graph");
	graph->serial = femur_graphs_serial();
	femur_handle_publish(&graph->handle);
	*out_graph = graph;
	return FEMUR_OK;
}

static enum femur_status add_edge(struct femur_node *from, struct femur_node *to)
{
	struct femur_graph_edge *edge = malloc(sizeof(*edge));

	if (!edge)
		return FEMUR_NO_MEMORY;
	edge->from = from;
	edge->to = to;
	TAILQ_INSERT_TAIL(&from->out, edge, among_out);
	TAILQ_INSERT_TAIL(&to->in, edge, among_in);
	to->in_count++;
	return FEMUR_OK;
}

static void remove_edge(struct femur_graph_edge *edge)
{
	TAILQ_REMOVE(&edge->from->out, edge, among_out);
	TAILQ_REMOVE(&edge->to->in, edge, among_in);
	edge->to->in_count--;
	free(edge);
}

/* An edge is on both lists, so the search ends with the shorter. */
static struct femur_graph_edge *find_edge(const struct femur_node *from,
					  const struct femur_node *to)
{
	struct femur_graph_edge *out = TAILQ_FIRST(&from->out), *in = TAILQ_FIRST(&to->in);

	for (; out && in; out = TAILQ_NEXT(out, among_out), in = TAILQ_NEXT(in, among_in)) {
		if (out->to == to)
			return out;
		if (in->from == from)
			return in;
	}
	return NULL;
}

static enum femur_status add_node(struct femur_graph *graph, struct femur_node_work *work,
				  struct femur_node **out_node)
{
	struct femur_node *node = NULL;

	if (graph->nodes.count < UINT32_MAX && FEMUR_RESERVE(graph->nodes, graph->nodes.count + 1))
		node = femur_handles_allocate(&femur_nodes);
	if (!node)
		return femur_fail(FEMUR_NO_MEMORY, "no room for another graph node");
	node->graph = graph;
	node->work = femur_node_work_retain(work);
	TAILQ_INIT(&node->out);
	TAILQ_INIT(&node->in);
	node->id = graph->nodes.count;
	node->serial = node->origin_serial = femur_graphs_serial();
	graph->nodes.items[graph->nodes.count++] = node;
	femur_handle_publish(&node->handle);
	*out_node = node;
	return FEMUR_OK;
}

/* Leaves its child alone. */
static void remove_node(struct femur_node *node)
{
	femur_node_list *nodes = &node->graph->nodes;
	struct femur_graph_edge *edge, *next;

	for (edge = TAILQ_FIRST(&node->out); edge; edge = next) {
		next = TAILQ_NEXT(edge, among_out);
		remove_edge(edge);
	}
	for (edge = TAILQ_FIRST(&node->in); edge; edge = next) {
		next = TAILQ_NEXT(edge, among_in);
		remove_edge(edge);
	}
	nodes->items[node->id] = NULL;
	while (nodes->count && !nodes->items[nodes->count - 1])
		nodes->count--;
	femur_handle_revoke(&node->handle);
	femur_node_work_release(node->work);
	free(node->view);
	femur_handles_free(&femur_nodes, node);
}

void femur_graph_destroy(struct femur_graph *graph)
{
	while (graph) {
		struct femur_node *node =
			graph->nodes.count ? graph->nodes.items[graph->nodes.count - 1] : NULL;

		if (node && node->child) {
			graph = node->child;
			node->child = NULL;
		} else if (node) {
			remove_node(node);
		} else {
			struct femur_graph *outer = graph->parent ? graph->parent->graph : NULL;

			femur_handle_revoke(&graph->handle);
			femur_object_refs_clear(&graph->object_refs);
			free(graph->nodes.items);
			femur_handles_free(&femur_graphs, graph);
			graph = outer;
		}
	}
}

void femur_node_set_child(struct femur_node *node, struct femur_graph *child)
{
	if (node->child) {
		node->child->parent = NULL;
		femur_graph_destroy(node->child);
	}
	node->child = child;
	if (child)
		child->parent = node;
}

void femur_node_destroy(struct femur_node *node)
{
	femur_node_set_child(node, NULL);
	remove_node(node);
}

void femur_node_set_work(struct femur_node *node, struct femur_node_work *work)
{
	femur_node_work_retain(work);
	femur_node_work_release(node->work);
	node->work = work;
}

struct femur_node *femur_graph_next(const struct femur_graph *root, const struct femur_node *node)
{
	const struct femur_graph *graph = !node ? root : node->child ? node->child : node->graph;
	size_t id = node && !node->child ? node->id + 1 : 0;

	for (;;) {
		for (; id < graph->nodes.count; id++) {
			if (graph->nodes.items[id])
				return graph->nodes.items[id];
		}
		if (graph == root)
			return NULL;
		id = graph->parent->id + 1;
		graph = graph->parent->graph;
	}
}

/* The copy of a node with a child gets no child yet, only the model for one. */
static enum femur_status copy_contents(struct femur_graph *clone, const struct femur_graph *graph)
{
	enum femur_status status = femur_object_refs_copy(&clone->object_refs, &graph->object_refs);

	for (size_t i = 0; i < graph->nodes.count && !status; i++) {
		const struct femur_node *node = graph->nodes.items[i];
		struct femur_node *copy;

		if (!node) {
			status = FEMUR_PUSH(clone->nodes, NULL) ? FEMUR_OK : FEMUR_NO_MEMORY;
		} else if (!(status = add_node(clone, node->work, &copy))) {
			copy->origin_serial = node->origin_serial;
			copy->model = node->child;
		}
	}
	for (size_t i = 0; i < graph->nodes.count && !status; i++) {
		const struct femur_node *node = graph->nodes.items[i];

		for (struct femur_graph_edge *edge = node ? TAILQ_FIRST(&node->out) : NULL;
		     edge && !status; edge = TAILQ_NEXT(edge, among_out))
			status = add_edge(clone->nodes.items[i], clone->nodes.items[edge->to->id]);
	}
	/* A failure may have left a gap last, where the graph's last node is expected. */
	while (clone->nodes.count && !clone->nodes.items[clone->nodes.count - 1])
		clone->nodes.count--;
	return status;
}

enum femur_status femur_graph_clone(const struct femur_graph *graph, struct femur_graph **out_clone)
{
	if (graph->has_memory_nodes)
		return femur_fail(FEMUR_UNSUPPORTED, "a copy would ref the graph's allocations");

	struct femur_graph *clone, *child;
	enum femur_status status = femur_graph_create(&clone);

	if (status)
		return status;
	status = copy_contents(clone, graph);
	for (struct femur_node *node = NULL; !status && (node = femur_graph_next(clone, node));) {
		if (!node->model || (status = femur_graph_create(&child)))
			continue;
		femur_node_set_child(node, child);
		status = copy_contents(child, node->model);
	}
	if (status)
		femur_graph_destroy(clone);
	else
		*out_clone = clone;
	return status;
}

static enum femur_status refuse_stranger(const void *pointer)
{
	return femur_fail(FEMUR_BAD_VALUE, "%p is not a node of this graph", pointer);
}

static enum femur_status check_predecessors(const struct femur_graph *graph, void *const *after,
					    size_t count)
{
	const uint64_t visit = femur_graphs_serial();

	if (count && (!after || count > graph->nodes.count))
		return femur_fail(FEMUR_BAD_VALUE, "there are no %zu nodes to follow", count);
	for (size_t i = 0; i < count; i++) {
		struct femur_node *node = femur_graph_find(graph, after[i]);

		if (!node)
			return refuse_stranger(after[i]);
		if (node->visit == visit)
			return femur_fail(FEMUR_BAD_VALUE, "node %p is listed twice", after[i]);
		node->visit = visit;
	}
	return FEMUR_OK;
}

static enum femur_status adopt_allocation(struct femur_graph *graph,
					  const struct femur_node_work *work)
{
	struct femur_graph_allocation *allocation = work->memory.allocation;
	bool frees = work->kind == FEMUR_NODE_FREE;

	if (graph->parent)
		return femur_fail(FEMUR_UNSUPPORTED, "a child graph cannot have memory nodes");
	if (frees && (allocation->freed_by == graph->serial ||
		      allocation->freed_by == allocation->allocated_by))
		return femur_fail(FEMUR_BAD_VALUE, "a node frees %p already",
				  (void *)allocation->memory->base);

	enum femur_status status =
		femur_object_refs_add(&graph->object_refs, allocation->object, 1, false);

	if (status)
		return status;
	graph->has_memory_nodes = true;
	allocation->freed_by = frees ? graph->serial : 0;
	if (!frees)
		allocation->allocated_by = graph->serial;
	return FEMUR_OK;
}

enum femur_status femur_graph_add(struct femur_graph *graph, struct femur_node_work *work,
				  void *const *after, size_t count, struct femur_node **out_node)
{
	struct femur_node *node;
	enum femur_status status = check_predecessors(graph, after, count);

	if (status || (status = add_node(graph, work, &node)))
		return status;
	for (size_t i = 0; i < count && !status; i++)
		status = add_edge(after[i], node);
	if (!status && femur_node_work_is_memory(work))
		status = adopt_allocation(graph, work);
	if (status)
		remove_node(node);
	else
		*out_node = node;
	return status;
}

static enum femur_status check_ends(const struct femur_graph *graph, void *const *from,
				    void *const *to, size_t count)
{
	if (count && (!from || !to))
		return femur_fail(FEMUR_BAD_VALUE, "a list of nodes is missing");
	for (size_t i = 0; i < count; i++) {
		if (!femur_graph_find(graph, from[i]))
			return refuse_stranger(from[i]);
		if (!femur_graph_find(graph, to[i]))
			return refuse_stranger(to[i]);
	}
	return FEMUR_OK;
}

enum femur_status femur_graph_link(struct femur_graph *graph, void *const *from, void *const *to,
				   size_t count)
{
	enum femur_status status = check_ends(graph, from, to, count);
	size_t done = 0;

	while (!status && done < count) {
		if (from[done] == to[done] || find_edge(from[done], to[done]))
			status = femur_fail(FEMUR_BAD_VALUE, "edge %zu is a loop, or exists", done);
		else if (!(status = add_edge(from[done], to[done])))
			done++;
	}
	while (status && done--)
		remove_edge(find_edge(from[done], to[done]));
	return status;
}

enum femur_status femur_graph_unlink(struct femur_graph *graph, void *const *from, void *const *to,
				     size_t count)
{
	enum femur_status status = check_ends(graph, from, to, count);
	size_t done = 0;

	while (!status && done < count) {
		struct femur_graph_edge *edge = find_edge(from[done], to[done]);

		if (edge) {
			remove_edge(edge);
			done++;
		} else {
			status = femur_fail(FEMUR_BAD_VALUE, "edge %zu does not exist", done);
		}
	}
	while (status && done--)
		add_edge(from[done], to[done]);
	return status;
}
