/* A construct, or one of its steps, as OMPT and LIBOMPTARGET_PROFILE see it. */
#ifndef FEMUR_OMP_LLVM_ACTIVITY_H
#define FEMUR_OMP_LLVM_ACTIVITY_H

#include "omp/llvm/abi.h"
#include "omp/llvm/device.h"

/* The constructs are in the order of ompt_target_t, and the rest of ompt_target_data_op_t. */
enum activity_kind {
	ACTIVITY_TARGET,
	ACTIVITY_ENTER_DATA,
	ACTIVITY_EXIT_DATA,
	ACTIVITY_UPDATE,
	ACTIVITY_KERNEL,
	ACTIVITY_ALLOCATE,
	ACTIVITY_UPLOAD,
	ACTIVITY_DOWNLOAD,
	ACTIVITY_DELETE,
	ACTIVITY_ASSOCIATE,
	ACTIVITY_DISASSOCIATE,
};

struct offload_activity {
	enum activity_kind kind;
	struct offload_device *device;
	const struct offload_device *peer; /* A copy between two devices goes to this one. */
	const struct source_location *where;
	const void *caller;	     /* A step of a construct leaves this to the construct. */
	struct femur_stream *stream; /* The GPU does the step here, unless this is NULL. */
	const void *from, *to;
	size_t bytes;
	uint32_t requested_teams, granted_teams;

	/* The observers fill in the rest. */
	struct offload_activity *construct; /* That which encloses this activity, or NULL. */
	int from_device, to_device;
	uint64_t id;
	uint64_t *task_data, *target_task_data; /* These point to a construct's ompt_data_t. */
	uint64_t begin_ns, end_ns;
};

static inline bool activity_is_construct(const struct offload_activity *activity)
{
	return activity->kind < ACTIVITY_KERNEL;
}

/* Returns the ompt_target_t of a construct, or the ompt_target_data_op_t of an operation. */
static inline int activity_ompt_kind(const struct offload_activity *activity)
{
	return activity_is_construct(activity) ? activity->kind + 1
					       : activity->kind - ACTIVITY_KERNEL;
}

#endif
