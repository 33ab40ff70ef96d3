/*
 * What a node does. Once placed in a node, work never changes, so clones and executable graphs
 * share it instead of copying it. Its count of references is under the graphs' lock.
 */
#ifndef FEMUR_GRAPH_WORK_H
#define FEMUR_GRAPH_WORK_H

#include "graph/block.h"
#include "stream/event.h"
#include "stream/operation.h"

enum femur_work_kind {
	FEMUR_WORK_LAUNCH = FEMUR_OPERATION_LAUNCH,
	FEMUR_WORK_COPY = FEMUR_OPERATION_COPY,
	FEMUR_WORK_FILL = FEMUR_OPERATION_FILL,
	FEMUR_WORK_CALL = FEMUR_OPERATION_CALL,
	FEMUR_WORK_VALUES = FEMUR_OPERATION_VALUES,
	FEMUR_WORK_NOTHING,
	FEMUR_WORK_CHILD,
	FEMUR_WORK_RECORD,
	FEMUR_WORK_AWAIT,
	FEMUR_WORK_ALLOCATE,
	FEMUR_WORK_FREE,
	FEMUR_WORK_KINDS,
};

struct femur_work {
	unsigned references;
	enum femur_work_kind kind;
	/* The entry layer's. Unless one of them is 0, an update cannot change it. */
	unsigned variant;
	uint8_t mapped_ends; /* Of a copy: a bit for each that is not pageable. */
	/* Of a launch's kernel, whose record another may take over when its module is unloaded. */
	uint64_t descriptor;
	struct femur_device *device; /* Where it has to run, or NULL for the launch's stream. */
	union {
		struct femur_operation operation; /* A launch has its arguments as `data`. */
		struct femur_event *event;	  /* The program may have destroyed it. */
		struct femur_block *block;	  /* Whoever has the work has a share of it. */
	};
	/* Zeroed room for how the program put it, which only the entry layer reads. */
	_Alignas(16) char note[];
};

/* For the kinds that are no operation. NULL if memory ran out. */
FEMUR_API struct femur_work *femur_work_create(enum femur_work_kind kind, size_t note_bytes);
/* Checks a launch, and copies all that the operation points to. */
FEMUR_API enum femur_status femur_work_keep(const struct femur_operation *operation,
					    size_t note_bytes, struct femur_work **out_work);
FEMUR_API void femur_work_release(struct femur_work *work);

static inline struct femur_work *femur_work_retain(struct femur_work *work)
{
	work->references++;
	return work;
}

static inline bool femur_work_is_memory(const struct femur_work *work)
{
	return work->kind == FEMUR_WORK_ALLOCATE || work->kind == FEMUR_WORK_FREE;
}

/* FEMUR_BAD_HANDLE if its kernel or event is gone. */
FEMUR_API enum femur_status femur_work_check(const struct femur_work *work);
/* FEMUR_BAD_VALUE if a copy's memory has been freed, and would now pass for pageable. */
enum femur_status femur_work_check_ends(const struct femur_work *work);
/* Whether packets made for one would do for the other. It may miss a likeness. */
bool femur_work_same(const struct femur_work *one, const struct femur_work *other);

#endif
