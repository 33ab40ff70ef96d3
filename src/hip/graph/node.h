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

/*
 * Returns the node's work, or NULL unless it is a node of that kind. The caller holds the graphs'
 * lock.
 */
static inline struct femur_node_work *hip_node_work(hipGraphNode_t handle,
						    enum femur_node_kind kind)
{
	const struct femur_node *node = hip_node(handle);

	return node && node->work->kind == kind ? node->work : NULL;
}

/*
 * The node that a call gives work to: a new node, an existing one, or its copy in an executable
 * graph.
 */
struct hip_node_target {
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
	(&(struct hip_node_target){ HIP_NEW_NODE, .out_node = (out), .graph = (into), \
				    .after = (deps), .count = (number) })
#define SET(handle) (&(struct hip_node_target){ HIP_OLD_NODE, .node = (handle) })
#define SET_EXEC(within, handle) \
	(&(struct hip_node_target){ HIP_EXEC_NODE, .node = (handle), .exec = (within) })

/*
 * Defines the three entry points that most kinds of node have: one adds a node, one changes it, and
 * one changes it in an executable graph. Each calls `setter(target, params, ...)`.
 */
#define DEFINE_NODE_SETTERS(add, set, set_exec, type, setter, ...) \
	hipError_t add(hipGraphNode_t *node, hipGraph_t graph, const hipGraphNode_t *deps, \
		       size_t num_deps, type params) \
	{ \
		return WITH_GPU(setter(ADD(node, graph, deps, num_deps), params, ##__VA_ARGS__)); \
	} \
	hipError_t set(hipGraphNode_t node, type params) \
	{ \
		return WITH_GPU(setter(SET(node), params, ##__VA_ARGS__)); \
	} \
	hipError_t set_exec(hipGraphExec_t exec, hipGraphNode_t node, type params) \
	{ \
		return WITH_GPU(setter(SET_EXEC(exec, node), params, ##__VA_ARGS__)); \
	}

/*
 * Gives the work to the target, and takes over the caller's reference. NULL means that memory ran
 * out.
 */
hipError_t hip_set_node_work(const struct hip_node_target *target, struct femur_node_work *work);
/* As hip_set_node_work, with work that runs the operation. */
hipError_t hip_set_node_operation(const struct hip_node_target *target,
				  const struct femur_operation *operation);

#define API_PARAMS(type, work) ((type *)(void *)(work)->api_params)

/* Returns the parameters that the program gave for a copy node, or equivalent ones. */
hipMemcpy3DParms hip_copy_params(const struct femur_node_work *work);

static inline hipMemcpy3DParms hip_params_of_linear(const struct femur_copy *copy,
						    hipMemcpyKind kind)
{
	const size_t size = copy->extent.width;

	return (hipMemcpy3DParms){ .srcPtr = { copy->from.start, size, size, 1 },
				   .dstPtr = { copy->to.start, size, size, 1 },
				   .extent = { size, 1, 1 },
				   .kind = kind };
}

/* Returns the device whose memory the pointer is in, or NULL for host memory. */
static inline const struct femur_device *hip_device_of(const void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	return allocation && !femur_allocation_on_host(allocation) ? allocation->device : NULL;
}

/*
 * Returns storage for the arrays that a getter's result points to, or NULL if memory ran out. The
 * storage does not move while it is large enough, because programs pass such arrays back to
 * setters.
 */
void *hip_node_result_buffer(struct femur_node *node, size_t bytes);

#endif
