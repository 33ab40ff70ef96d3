/* What the entry points of all kinds of node share. */
#ifndef FEMUR_HIP_GRAPH_NODE_H
#define FEMUR_HIP_GRAPH_NODE_H

#include "graph/capture.h"
#include "graph/exec.h"
#include "hip/graph/capture.h"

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
static inline struct femur_work *hip_work(hipGraphNode_t handle, enum femur_work_kind kind)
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
hipError_t hip_place(const struct hip_target *target, struct femur_work *work);
/* The same for an operation. */
hipError_t hip_place_operation(const struct hip_target *target,
			       const struct femur_operation *operation,
			       const struct hip_origin *origin);

/* Each checks the parameters of one kind of node, and places its work. */
hipError_t hip_put_kernel(const struct hip_target *target, const hipKernelNodeParams *params);
hipError_t hip_put_copy(const struct hip_target *target, const hipMemcpy3DParms *params);
hipError_t hip_put_fill(const struct hip_target *target, const hipMemsetParams *params);
hipError_t hip_put_child(const struct hip_target *target, hipGraph_t child);
hipError_t hip_put_allocation(const struct hip_target *target, hipMemAllocNodeParams *params);
hipError_t hip_put_free(const struct hip_target *target, void *pointer);

/* The notes that works carry. That of a copy is a hipMemcpy3DParms. */

struct hip_kernel_attributes {
	hipAccessPolicyWindow window;
	int cooperative, priority;
};

struct hip_kernel_note {
	const void *function;
	struct hip_kernel_attributes attributes;
};

#define NOTE(type, work) ((type *)(void *)(work)->note)

static inline hipMemcpy3DParms hip_params_of_run(const struct femur_copy *copy, hipMemcpyKind kind)
{
	const size_t size = copy->extent.width;

	return (hipMemcpy3DParms){ .srcPtr = { copy->from.start, size, size, 1 },
				   .dstPtr = { copy->to.start, size, size, 1 },
				   .extent = { size, 1, 1 },
				   .kind = kind };
}

/* NULL for the host's memory. */
static inline const struct femur_device *hip_home_of(const void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	return allocation && !femur_allocation_on_host(allocation) ? allocation->device : NULL;
}

/* Makes work of an operation, with its note. `origin` may be NULL. */
hipError_t hip_keep(const struct femur_operation *operation, const struct hip_origin *origin,
		    struct femur_work **out_work);
/* NULL if memory ran out. */
struct femur_work *hip_event_work(enum femur_work_kind kind, struct femur_event *event);

/*
 * Room for the arrays that a getter points to. It stays in place for as long as it is large enough,
 * since programs go on passing such arrays to setters. NULL if memory ran out.
 */
void *hip_node_view(struct femur_node *node, size_t bytes);

_Static_assert((int)FEMUR_CAPTURE_GLOBAL == hipStreamCaptureModeGlobal &&
		       (int)FEMUR_CAPTURE_THREAD == hipStreamCaptureModeThreadLocal &&
		       (int)FEMUR_CAPTURE_RELAXED == hipStreamCaptureModeRelaxed,
	       "the core has HIP's modes");

static inline bool hip_is_capture_mode(hipStreamCaptureMode mode)
{
	return (unsigned)mode <= hipStreamCaptureModeRelaxed;
}

/* Adds the work to the stream's capture, and takes over the reference, as hip_place does. */
hipError_t hip_capture_work(struct femur_stream *stream, struct femur_work *work);

#endif
