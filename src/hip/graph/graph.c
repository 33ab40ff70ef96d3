/* Graphs as a whole, their edges, and the graphs within their nodes. */
#include "hip/graph/node.h"
#include "hip/graph/node_params.h"
#include "hip/graph/node_type.h"

static hipError_t create(hipGraph_t *handle, unsigned int flags)
{
	struct femur_graph *graph;
	enum femur_status status = handle && !flags ? femur_graph_create(&graph) : FEMUR_BAD_VALUE;

	return status ? hip_translate(status) : STORE_OUT(handle, (hipGraph_t)graph);
}

hipError_t hipGraphCreate(hipGraph_t *graph, unsigned int flags)
{
	return WITH_GPU(LOCKED(create(graph, flags)));
}

static hipError_t clone_graph(hipGraph_t *handle, const struct femur_graph *graph)
{
	struct femur_graph *clone;
	enum femur_status status =
		handle && graph ? femur_graph_clone(graph, &clone) : FEMUR_BAD_VALUE;

	return status ? hip_translate(status) : STORE_OUT(handle, (hipGraph_t)clone);
}

hipError_t hipGraphClone(hipGraph_t *clone, hipGraph_t graph)
{
	return WITH_GPU(LOCKED(clone_graph(clone, hip_graph(graph))));
}

static hipError_t destroy(hipGraph_t handle)
{
	struct femur_graph *graph = hip_graph(handle);

	if (!graph)
		return handle ? hipErrorIllegalState : hipErrorInvalidValue;
	if (graph->parent)
		return femur_fail(hipErrorInvalidValue, "the graph belongs to a node");
	femur_graph_destroy(graph);
	return hipSuccess;
}

hipError_t hipGraphDestroy(hipGraph_t graph)
{
	return WITH_GPU(LOCKED(destroy(graph)));
}

static hipError_t destroy_node(struct femur_node *node)
{
	if (!node)
		return hipErrorInvalidValue;
	if (femur_node_work_is_memory(node->work))
		return femur_fail(hipErrorNotSupported, "a memory node goes only with its graph");
	femur_node_destroy(node);
	return hipSuccess;
}

hipError_t hipGraphDestroyNode(hipGraphNode_t node)
{
	return WITH_GPU(LOCKED(destroy_node(hip_node(node))));
}

static hipError_t change_edges(struct femur_graph *graph, bool adds, const hipGraphNode_t *from,
			       const hipGraphNode_t *to, size_t count)
{
	if (!graph)
		return hipErrorInvalidValue;
	return hip_translate((adds ? femur_graph_link : femur_graph_unlink)(
		graph, (void *const *)from, (void *const *)to, count));
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t *from,
				   const hipGraphNode_t *to, size_t count)
{
	return WITH_GPU(LOCKED(change_edges(hip_graph(graph), true, from, to, count)));
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t *from,
				      const hipGraphNode_t *to, size_t count)
{
	return WITH_GPU(LOCKED(change_edges(hip_graph(graph), false, from, to, count)));
}

/* The result of a call that lists nodes. `nodes` is NULL if the program only wants the count. */
struct listing {
	hipGraphNode_t *nodes;
	size_t capacity, found;
};

static void list(struct listing *listing, struct femur_node *node)
{
	if (listing->nodes && listing->found < listing->capacity)
		listing->nodes[listing->found] = (hipGraphNode_t)node;
	listing->found++;
}

/* Clears the unused entries, and returns the count to report. */
static size_t close_listing(const struct listing *listing)
{
	for (size_t i = listing->found; listing->nodes && i < listing->capacity; i++)
		listing->nodes[i] = NULL;
	return listing->nodes ? MIN(listing->found, listing->capacity) : listing->found;
}

static hipError_t list_nodes(const struct femur_graph *graph, bool only_roots,
			     hipGraphNode_t *nodes, size_t *count)
{
	if (!graph || !count)
		return hipErrorInvalidValue;

	struct listing listing = { nodes, *count, 0 };

	for (size_t i = 0; i < graph->nodes.count; i++) {
		struct femur_node *node = graph->nodes.items[i];

		if (node && !(only_roots && node->in_count))
			list(&listing, node);
	}
	return STORE_OUT(count, close_listing(&listing));
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)
{
	return WITH_GPU(LOCKED(list_nodes(hip_graph(graph), false, nodes, count)));
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t *nodes, size_t *count)
{
	return WITH_GPU(LOCKED(list_nodes(hip_graph(graph), true, nodes, count)));
}

static hipError_t list_edges(const struct femur_graph *graph, hipGraphNode_t *from,
			     hipGraphNode_t *to, size_t *count)
{
	if (!graph || !count || !from != !to)
		return hipErrorInvalidValue;

	struct listing starts = { from, *count, 0 }, ends = { to, *count, 0 };

	for (size_t i = 0; i < graph->nodes.count; i++) {
		const struct femur_node *node = graph->nodes.items[i];

		for (const struct femur_graph_edge *edge = node ? TAILQ_FIRST(&node->out) : NULL;
		     edge; edge = TAILQ_NEXT(edge, among_out)) {
			list(&starts, edge->from);
			list(&ends, edge->to);
		}
	}
	close_listing(&starts);
	return STORE_OUT(count, close_listing(&ends));
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t *from, hipGraphNode_t *to,
			    size_t *count)
{
	return WITH_GPU(LOCKED(list_edges(hip_graph(graph), from, to, count)));
}

static hipError_t list_adjacent(const struct femur_node *node, bool later, hipGraphNode_t *nodes,
				size_t *count)
{
	if (!node || !count)
		return hipErrorInvalidValue;

	struct listing listing = { nodes, *count, 0 };

	for (const struct femur_graph_edge *edge = later ? TAILQ_FIRST(&node->out)
							 : TAILQ_FIRST(&node->in);
	     edge; edge = later ? TAILQ_NEXT(edge, among_out) : TAILQ_NEXT(edge, among_in))
		list(&listing, later ? edge->to : edge->from);
	return STORE_OUT(count, close_listing(&listing));
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t *deps, size_t *count)
{
	return WITH_GPU(LOCKED(list_adjacent(hip_node(node), false, deps, count)));
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t *nodes, size_t *count)
{
	return WITH_GPU(LOCKED(list_adjacent(hip_node(node), true, nodes, count)));
}

static hipError_t get_type(const struct femur_node *node, hipGraphNodeType *type)
{
	return node ? STORE_OUT(type, hip_node_types[node->work->kind].type) : hipErrorInvalidValue;
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType *type)
{
	return WITH_GPU(LOCKED(get_type(hip_node(node), type)));
}

static hipError_t find_in_clone(hipGraphNode_t *handle, const struct femur_node *node,
				const struct femur_graph *clone)
{
	if (!node || !clone || node->id >= clone->nodes.count)
		return hipErrorInvalidValue;

	struct femur_node *copy = clone->nodes.items[node->id];

	if (!copy || copy->origin_serial != node->origin_serial ||
	    copy->origin_serial == copy->serial)
		return femur_fail(hipErrorInvalidValue, "the graph has no copy of that node");
	return STORE_OUT(handle, (hipGraphNode_t)copy);
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t *node, hipGraphNode_t original, hipGraph_t clone)
{
	return WITH_GPU(LOCKED(find_in_clone(node, hip_node(original), hip_graph(clone))));
}

/* The graph is cloned before the node is added, because it may be the graph that gets the node. */
static hipError_t set_child(const struct hip_node_target *target, const struct femur_graph *graph)
{
	struct femur_graph *child;
	hipError_t error =
		graph ? hip_translate(femur_graph_clone(graph, &child)) : hipErrorInvalidValue;

	if (error)
		return error;
	error = hip_set_node_work(target, femur_node_work_create(FEMUR_NODE_CHILD, 0));
	if (error)
		femur_graph_destroy(child);
	else
		femur_node_set_child(hip_node(target->out_node ? *target->out_node : target->node),
				     child);
	return error;
}

hipError_t hip_set_child_node(const struct hip_node_target *target, hipGraph_t child)
{
	if (target->kind == HIP_EXEC_NODE)
		return hipGraphExecChildGraphNodeSetParams(target->exec, target->node, child);
	return LOCKED(set_child(target, hip_graph(child)));
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t *node, hipGraph_t graph,
				     const hipGraphNode_t *deps, size_t num_deps, hipGraph_t child)
{
	return WITH_GPU(hip_set_child_node(ADD(node, graph, deps, num_deps), child));
}

static hipError_t get_child(const struct femur_node *node, hipGraph_t *graph)
{
	return node && node->child ? STORE_OUT(graph, (hipGraph_t)node->child)
				   : hipErrorInvalidValue;
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t *graph)
{
	return WITH_GPU(LOCKED(get_child(hip_node(node), graph)));
}

hipError_t hipGraphGetId(hipGraph_t graph, unsigned int *id)
{
	return WITH_GPU(LOCKED(hip_graph(graph) ? STORE_OUT(id, hip_graph(graph)->serial)
						: hipErrorInvalidValue));
}

hipError_t hipGraphNodeGetLocalId(hipGraphNode_t node, unsigned int *id)
{
	return WITH_GPU(
		LOCKED(hip_node(node) ? STORE_OUT(id, hip_node(node)->id) : hipErrorInvalidValue));
}

static hipError_t get_tools_id(const struct femur_node *node, unsigned long long *id)
{
	return node ? STORE_OUT(id, node->graph->serial << 32 | node->id) : hipErrorInvalidValue;
}

hipError_t hipGraphNodeGetToolsId(hipGraphNode_t node, unsigned long long *id)
{
	return WITH_GPU(LOCKED(get_tools_id(hip_node(node), id)));
}
