/*
 * An executable graph: the work of a graph in one fixed order, which outlives the graph. The caller
 * holds its lock, and but for launching, uploading and destroying, the graphs' lock too.
 */
#ifndef FEMUR_GRAPH_EXEC_H
#define FEMUR_GRAPH_EXEC_H

#include "graph/order.h"

/* A node, as it was at instantiation, with the work that it has been given since. */
struct femur_task {
	struct femur_work *work;
	uint64_t changed; /* The plan's version when that last mattered to its packet. */
	uint64_t node_serial;
	uint32_t level, parent, in_count;
	/* The tasks of a child graph form a list from their parent. It ends with 0. */
	uint32_t first_within, next_beside;
	bool disabled;
};

typedef FEMUR_VECTOR(struct femur_task *) femur_task_list;

/* The part that may have to outlast the handle, while a launch is running. */
struct femur_plan {
	uint64_t version;
	uint64_t checked; /* A sum that grows with the version, and when kernels or events go. */
	femur_shares shares;
	bool frees_on_launch; /* An allocation that was left in use is no error. */
	struct femur_replay *replays;
	/* Where the last launch ends. Each launch follows the one before it. */
	struct femur_queue *queue;
	uint64_t position;
	struct femur_stream *helpers[FEMUR_MAX_DEVICES]; /* For nodes of other devices. */
	/* For each id of a node in the outermost graph, its task. */
	uint32_t *task_of, id_count;
	femur_task_list nested; /* All other tasks, by their nodes' serials. */
	uint32_t task_count;
	struct femur_task tasks[];
};

struct femur_exec {
	struct femur_handle handle;
	pthread_mutex_t lock;
	uint64_t graph_serial;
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

struct femur_verdict {
	enum femur_mismatch mismatch;
	struct femur_node *node; /* NULL if the numbers of nodes differ. */
};

extern FEMUR_API struct femur_handles femur_execs;

/* Takes its lock. NULL, and no lock, if the pointer is no executable graph. */
FEMUR_API struct femur_exec *femur_exec_lock(void *pointer);

static inline void femur_exec_unlock(struct femur_exec *exec)
{
	pthread_mutex_unlock(&exec->lock);
}

/* FEMUR_UNSUPPORTED for a second one of a graph that has memory nodes. */
FEMUR_API enum femur_status femur_exec_create(struct femur_graph *graph, bool frees_on_launch,
					      struct femur_exec **out_exec);
/* Unlocks it. Launches that are under way still finish, and nothing waits for them. */
FEMUR_API void femur_exec_destroy(struct femur_exec *exec);

/* NULL unless the node was in the graph at instantiation. */
FEMUR_API struct femur_task *femur_exec_task(struct femur_exec *exec,
					     const struct femur_node *node);
FEMUR_API enum femur_mismatch femur_task_compare(const struct femur_task *task,
						 const struct femur_work *work);

/* Changes reach later launches only. */
FEMUR_API void femur_exec_set_work(struct femur_exec *exec, struct femur_task *task,
				   struct femur_work *work);
FEMUR_API void femur_exec_enable(struct femur_exec *exec, struct femur_task *task, bool enabled);
/*
 * Gives all tasks, or only those within the child graph of `parent`, the work of the graph's nodes.
 * After a failure or a mismatch, nothing has changed.
 */
FEMUR_API enum femur_status femur_exec_update(struct femur_exec *exec, struct femur_task *parent,
					      struct femur_graph *graph,
					      struct femur_verdict *out_verdict);

/* Makes the packets that a launch on this stream would need. */
FEMUR_API enum femur_status femur_exec_upload(struct femur_exec *exec, struct femur_stream *stream);
FEMUR_API enum femur_status femur_exec_launch(struct femur_exec *exec, struct femur_stream *stream);

#endif
