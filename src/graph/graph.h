/*
 * Graphs, nodes and edges, as a program builds them. The caller holds the graphs' lock. Nothing
 * here recurses, neither along edges nor into child graphs.
 */
#ifndef FEMUR_GRAPH_GRAPH_H
#define FEMUR_GRAPH_GRAPH_H

#include <sys/queue.h>

#include "graph/node_work.h"

struct femur_graph_edge {
	struct femur_node *from, *to;
	TAILQ_ENTRY(femur_graph_edge) among_out, among_in;
};

struct femur_node {
	struct femur_handle handle;
	struct femur_graph *graph;
	struct femur_node_work *work;
	struct femur_graph *child; /* The node's own copy. */
	TAILQ_HEAD(, femur_graph_edge) out, in;
	uint32_t id; /* Its place in graph->nodes, and that of its copy in a clone. */
	uint32_t in_count;
	uint64_t serial;
	uint64_t origin_serial; /* The serial of the node that it was first cloned from, or its own.
				 */
	void *view;		/* The entry layer's, and freed with the node. */
	/* The rest is scratch space for the functions that walk a graph. */
	uint64_t visit;	  /* A serial that marks the node as seen. */
	uint32_t waiting; /* The number of its incoming edges that are still to be passed. */
	uint32_t index;	  /* Its index in the order that was made last. */
	const struct femur_graph *model; /* The graph that is to be cloned as its child. */
};

typedef FEMUR_VECTOR(struct femur_node *) femur_node_list;

struct femur_graph {
	struct femur_handle handle;
	uint64_t serial;
	femur_node_list nodes; /* In the order of their making, with NULL for destroyed ones. */
	struct femur_node *parent;
	femur_object_refs object_refs;
	bool has_memory_nodes;
	struct femur_exec *instance; /* The last one made, which may be gone. */
	/* While it is being ordered: how many nodes are left and are listed, and its parent's
	 * index. */
	uint32_t unfinished, listed, entry;
};

extern FEMUR_API struct femur_handles femur_graphs, femur_nodes;

FEMUR_API enum femur_status femur_graph_create(struct femur_graph **out_graph);
FEMUR_API enum femur_status femur_graph_clone(const struct femur_graph *graph,
					      struct femur_graph **out_clone);
/* With all its children. It must not be a child itself. */
FEMUR_API void femur_graph_destroy(struct femur_graph *graph);

/*
 * Visits the nodes of `root` and of all graphs within it, each before its child's. Gives the one
 * after `node`, the first for NULL, and NULL at the end.
 */
FEMUR_API struct femur_node *femur_graph_next(const struct femur_graph *root,
					      const struct femur_node *node);

static inline bool femur_node_has_children(const struct femur_node *node)
{
	return node->child && node->child->nodes.count;
}

/* NULL unless the pointer is a node of that graph. */
static inline struct femur_node *femur_graph_find(const struct femur_graph *graph, void *pointer)
{
	struct femur_node *node = femur_handles_find(&femur_nodes, pointer);

	return node && node->graph == graph ? node : NULL;
}

/* Adds a node that shares the work and follows the nodes in `after`, which are checked. */
FEMUR_API enum femur_status femur_graph_add(struct femur_graph *graph, struct femur_node_work *work,
					    void *const *after, size_t count,
					    struct femur_node **out_node);
FEMUR_API void femur_node_destroy(struct femur_node *node);
/* The work is of the node's kind. */
FEMUR_API void femur_node_set_work(struct femur_node *node, struct femur_node_work *work);
/* Takes over the graph, in place of the one that the node has. */
FEMUR_API void femur_node_set_child(struct femur_node *node, struct femur_graph *child);

/* Each adds or removes the edges from[i] to to[i]: all of them, or on failure none. */
FEMUR_API enum femur_status femur_graph_link(struct femur_graph *graph, void *const *from,
					     void *const *to, size_t count);
FEMUR_API enum femur_status femur_graph_unlink(struct femur_graph *graph, void *const *from,
					       void *const *to, size_t count);

#endif
