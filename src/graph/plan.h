/* The plan of an executable graph: the work of a graph in one fixed order, with children inline. */
#ifndef FEMUR_GRAPH_PLAN_H
#define FEMUR_GRAPH_PLAN_H

#include "graph/node_work.h"

/* A node as it was at instantiation, with the work that it has been given since. */
struct femur_exec_node {
	struct femur_node_work *work;
	uint64_t changed; /* The plan's version when a change last mattered to the node's packet. */
	uint64_t node_serial;
	uint32_t level, parent, in_count;
	/* The nodes of a child graph form a list from their parent. It ends with 0. */
	uint32_t first_child, next_sibling;
	bool disabled;
};

typedef FEMUR_VECTOR(struct femur_exec_node *) femur_exec_node_list;

/* It outlasts the executable graph's handle for as long as a launch is running. */
struct femur_plan {
	uint64_t version;
	/* The version plus the number of kernels and events that had been freed, at the last check.
	 */
	uint64_t checked;
	femur_object_refs object_refs;
	bool frees_on_launch; /* An allocation that the last launch left in use is no error. */
	struct femur_packet_set *packet_sets;
	struct femur_sync_point last_launch; /* Each launch follows the one before it. */
	struct femur_stream *helpers[FEMUR_MAX_DEVICES]; /* They run the nodes of other devices. */
	uint32_t *index_of,
		id_count; /* For each id in the outermost graph, the node's index here. */
	femur_exec_node_list nested; /* The nodes of child graphs, sorted by their serials. */
	uint32_t node_count;
	struct femur_exec_node nodes[];
};

/* Whether the node asks nothing of the device. */
static inline bool femur_exec_node_is_idle(const struct femur_exec_node *node)
{
	return node->disabled || node->work->kind == FEMUR_NODE_EMPTY ||
	       node->work->kind == FEMUR_NODE_CHILD || femur_node_work_is_memory(node->work);
}

#endif
