/*
 * An executable graph, which outlives the graph that it was made from. The caller holds its lock,
 * and the graphs' lock too, except for destroying it.
 */
#ifndef FEMUR_GRAPH_EXEC_H
#define FEMUR_GRAPH_EXEC_H

#include "graph/plan.h"

struct femur_exec {
	struct femur_handle handle;
	struct femur_mutex lock;
	uint64_t serial, graph_serial;
	uint64_t flags; /* The entry layer's. */
	struct femur_plan *plan;
};

/* Why a graph cannot update an executable one. */
enum femur_mismatch {
	FEMUR_MISMATCH_NONE,
	FEMUR_MISMATCH_SHAPE,
	FEMUR_MISMATCH_KIND,
	FEMUR_MISMATCH_VARIANT,
	FEMUR_MISMATCH_DEVICE,
};

struct femur_update_result {
	enum femur_mismatch mismatch;
	struct femur_node *node; /* NULL if the numbers of nodes differ. */
};

extern FEMUR_API struct femur_handles femur_execs;

/* Takes its lock. NULL, and no lock, if the pointer is no executable graph. */
FEMUR_API struct femur_exec *femur_exec_lock(void *pointer);

static inline void femur_exec_unlock(struct femur_exec *exec)
{
	femur_mutex_unlock(&exec->lock);
}

/* FEMUR_UNSUPPORTED for a second one of a graph that has memory nodes. */
FEMUR_API enum femur_status femur_exec_create(struct femur_graph *graph, bool frees_on_launch,
					      struct femur_exec **out_exec);
/* Unlocks it. Launches that are under way still finish, and nothing waits for them. */
FEMUR_API void femur_exec_destroy(struct femur_exec *exec);

/* NULL unless the node was in the graph at instantiation. */
FEMUR_API struct femur_exec_node *femur_exec_find_node(struct femur_exec *exec,
						       const struct femur_node *node);
FEMUR_API enum femur_mismatch femur_exec_node_compare(const struct femur_exec_node *node,
						      const struct femur_node_work *work);

/* Changes reach later launches only. */
FEMUR_API void femur_exec_set_work(struct femur_exec *exec, struct femur_exec_node *node,
				   struct femur_node_work *work);
FEMUR_API void femur_exec_enable(struct femur_exec *exec, struct femur_exec_node *node,
				 bool enabled);
/*
 * Gives all nodes, or only those within the child graph of `parent`, the work of the graph's nodes.
 * After a failure or a mismatch, nothing has changed.
 */
FEMUR_API enum femur_status femur_exec_update(struct femur_exec *exec,
					      struct femur_exec_node *parent,
					      struct femur_graph *graph,
					      struct femur_update_result *out_outcome);

#endif
