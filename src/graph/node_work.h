/*
 * What a node does. Once it is placed in a node, work never changes, so clones and executable
 * graphs share it instead of copying it. The graphs' lock guards its count of references.
 */
#ifndef FEMUR_GRAPH_NODE_WORK_H
#define FEMUR_GRAPH_NODE_WORK_H

#include "graph/allocation.h"
#include "graph/operation.h"
#include "stream/event.h"

/* docs/internals/architecture.md says what a new kind of node needs. */
enum femur_node_kind {
	FEMUR_NODE_LAUNCH = FEMUR_OPERATION_LAUNCH,
	FEMUR_NODE_COPY = FEMUR_OPERATION_COPY,
	FEMUR_NODE_FILL = FEMUR_OPERATION_FILL,
	FEMUR_NODE_HOST_FUNCTION = FEMUR_OPERATION_HOST_FUNCTION,
	FEMUR_NODE_VALUES = FEMUR_OPERATION_VALUES,
	FEMUR_NODE_EMPTY = FEMUR_OPERATION_KINDS,
	FEMUR_NODE_CHILD,
	FEMUR_NODE_RECORD,
	FEMUR_NODE_AWAIT,
	FEMUR_NODE_ALLOCATE,
	FEMUR_NODE_FREE,
	FEMUR_NODE_KINDS,
};

struct femur_node_memory {
	struct femur_graph_allocation *allocation; /* Whoever has the work has a reference to it. */
	/* An allocation node asks for this many bytes, which this mask of other devices can reach.
	 */
	size_t size;
	uint64_t peers;
};

struct femur_node_work {
	unsigned references;
	enum femur_node_kind kind;
	/* The kernel's descriptor at creation. If that changes, the kernel has been unloaded. */
	uint64_t descriptor;
	struct femur_device *device; /* Where it has to run, or NULL for the launch's stream. */
	union {
		struct femur_operation operation; /* A launch has its arguments as `data`. */
		struct femur_event *event;	  /* The program may have destroyed it. */
		struct femur_node_memory memory;
	};
	size_t api_params_bytes;
	_Alignas(16) char api_params[]; /* Only the entry layer reads these. */
};

/* These two are for the kinds that are no operation. They return NULL if memory ran out. */
FEMUR_API struct femur_node_work *femur_node_work_create(enum femur_node_kind kind,
							 size_t api_params_bytes);
FEMUR_API struct femur_node_work *femur_node_work_from_event(enum femur_node_kind kind,
							     struct femur_event *event);
/* Checks the operation, and copies all that it points to. */
FEMUR_API enum femur_status femur_node_work_from_operation(const struct femur_operation *operation,
							   struct femur_node_work **out_work);
FEMUR_API void femur_node_work_release(struct femur_node_work *work);

static inline struct femur_node_work *femur_node_work_retain(struct femur_node_work *work)
{
	work->references++;
	return work;
}

static inline bool femur_node_work_is_memory(const struct femur_node_work *work)
{
	return work->kind == FEMUR_NODE_ALLOCATE || work->kind == FEMUR_NODE_FREE;
}

/* Whether work of this kind asks nothing of a device. */
static inline bool femur_node_work_is_idle(const struct femur_node_work *work)
{
	return work->kind == FEMUR_NODE_EMPTY || work->kind == FEMUR_NODE_CHILD ||
	       (femur_node_work_is_memory(work) && !femur_tools.need_separate_branches);
}

/* Returns FEMUR_BAD_HANDLE if the work's kernel or event is gone. */
FEMUR_API enum femur_status femur_node_work_check(const struct femur_node_work *work);
/*
 * Locates a node's copy anew, since its memory may have been freed or replaced. It returns
 * FEMUR_BAD_VALUE if an end that was an allocation would now pass for pageable memory.
 */
enum femur_status femur_node_work_locate_copy(const struct femur_node_work *work,
					      struct femur_copy *out_copy);
/* Whether packets that were made for one would do for the other. It may miss such a case. */
bool femur_node_work_same(const struct femur_node_work *one, const struct femur_node_work *other);

#endif
