/* The plan of an executable graph: the work of a graph in one fixed order, with children inline. */
#ifndef FEMUR_GRAPH_PLAN_H
#define FEMUR_GRAPH_PLAN_H

#include "graph/schedule.h"

/* A node as it was at instantiation, with the work that it has been given since. */
struct femur_exec_node {
	struct femur_node_work *work;
	uint64_t changed; /* The plan's version when a change last mattered to the node's packet. */
	uint64_t node_serial;
	uint64_t dependencies; /* This and the next are as in struct femur_ordered_node. */
	uint32_t parent;
	/* The nodes of a child graph form a list from their parent. It ends with 0. */
	uint32_t first_child, next_sibling;
	bool disabled;
};

typedef FEMUR_VECTOR(struct femur_exec_node *) femur_exec_node_list;

/* It outlasts the executable graph's handle for as long as a launch is running. */
struct femur_plan {
	uint64_t version;
	/* At the last check, this was the version plus the number of freed kernels and events. */
	uint64_t checked;
	femur_object_refs object_refs;
	bool frees_on_launch; /* An allocation that the last launch left in use is no error. */
	struct femur_schedule schedule;
	struct femur_packet_set *packet_sets;
	struct femur_sync_point last_launch; /* Each launch follows the one before it. */
	/*
	 * Each lane has a private stream once it needs one. They are made anew when the launching
	 * stream has another device or other traits.
	 */
	struct femur_stream **branch_streams;
	struct femur_queue_traits branch_traits;
	struct femur_device *branch_device;
	struct femur_fence **segment_ends; /* A launch keeps the fences of awaited segments here. */
	uint32_t id_count;
	uint32_t *index_of; /* For each id in the outermost graph, the node's index here. */
	femur_exec_node_list nested; /* The nodes of child graphs, sorted by their serials. */
	uint32_t node_count;
	struct femur_exec_node nodes[];
};

static inline void femur_plan_destroy_streams(struct femur_plan *plan)
{
	for (size_t i = 0; plan->branch_streams && i < plan->schedule.lanes.count; i++) {
		if (plan->branch_streams[i])
			femur_stream_destroy(plan->branch_streams[i]);
		plan->branch_streams[i] = NULL;
	}
}

#endif
