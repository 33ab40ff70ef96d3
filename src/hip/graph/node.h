/* What the entry points of all kinds of node share. */
#ifndef FEMUR_HIP_GRAPH_NODE_H
#define FEMUR_HIP_GRAPH_NODE_H

#include "graph/exec.h"
#include "hip/entry.h"

static inline hipError_t hip_unlock_graphs(hipError_t error)
{
	femur_graphs_unlock();
	return error;
}

/* Evaluates `result` under the graphs' lock. */
#define LOCKED(result) (femur_graphs_lock(), hip_unlock_graphs(result))

static inline struct femur_graph *hip_graph(hipGraph_t handle)
{
	return femur_handles_find(&femur_graphs, handle);
}

static inline struct femur_node *hip_node(hipGraphNode_t handle)
{
	return femur_handles_find(&femur_nodes, handle);
}

/* NULL unless the handle is a node of that kind. The caller holds the graphs' lock. */
static inline struct femur_node_work *hip_node_work(hipGraphNode_t handle,
						    enum femur_node_kind kind)
{
	const struct femur_node *node = hip_node(handle);

	return node && node->work->kind == kind ? node->work : NULL;
}

/* Where a call puts its work: in a new node, in a node, or in that node of an executable graph. */
struct hip_target {
	enum {
		HIP_NEW_NODE,
		HIP_OLD_NODE,
		HIP_EXEC_NODE
	} kind;
	hipGraphNode_t node;
	hipGraphExec_t exec;
	hipGraphNode_t *out_node;
	hipGraph_t graph;
	const hipGraphNode_t *after;
	size_t count;
};

#define ADD(out, into, deps, number) \
	(&(struct hip_target){ HIP_NEW_NODE, .out_node = (out), .graph = (into), .after = (deps), \
			       .count = (number) })
#define SET(handle) (&(struct hip_target){ HIP_OLD_NODE, .node = (handle) })
#define SET_EXEC(within, handle) \
	(&(struct hip_target){ HIP_EXEC_NODE, .node = (handle), .exec = (within) })

/* Takes over the reference to the work, which is NULL if memory ran out. */
hipError_t hip_place(const struct hip_target *target, struct femur_node_work *work);
/* The same for an operation. */
hipError_t hip_place_operation(const struct hip_target *target,
			       const struct femur_operation *operation);

#define API_PARAMS(type, work) ((type *)(void *)(work)->api_params)

/* The parameters of a copy node, as the program gave them or could have. */
hipMemcpy3DParms hip_copy_params(const struct femur_node_work *work);

static inline hipMemcpy3DParms hip_params_of_run(const struct femur_copy *copy, hipMemcpyKind kind)
{
	const size_t size = copy->extent.width;

	return (hipMemcpy3DParms){ .srcPtr = { copy->from.start, size, size, 1 },
				   .dstPtr = { copy->to.start, size, size, 1 },
				   .extent = { size, 1, 1 },
				   .kind = kind };
}

/* NULL for the host's memory. */
static inline const struct femur_device *hip_device_of(const void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	return allocation && !femur_allocation_on_host(allocation) ? allocation->device : NULL;
}

/*
 * Room for the arrays that a getter points to. It stays in place for as long as it is large enough,
 * since programs go on passing such arrays to setters. NULL if memory ran out.
 */
void *hip_node_view(struct femur_node *node, size_t bytes);

#endif
