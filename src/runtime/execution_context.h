/*
 * An execution context is a set of streams that share some of a device's compute units, and that
 * can be waited for together. A device's primary context has all its units and all its streams.
 */
#ifndef FEMUR_RUNTIME_EXECUTION_CONTEXT_H
#define FEMUR_RUNTIME_EXECUTION_CONTEXT_H

#include "queue/wait.h"
#include "stream/event.h"

struct femur_partition {
	struct femur_device *device;
	uint32_t mask[FEMUR_CU_MASK_WORDS]; /* As in struct femur_queue_traits. */
};

/* Returns a handle that is never destroyed, and the same for equal partitions; or NULL. */
FEMUR_API void *femur_partition_handle(const struct femur_partition *partition);
/* Returns NULL unless the pointer is such a handle. */
FEMUR_API const struct femur_partition *femur_partition_find(void *handle);

struct femur_execution_context {
	struct femur_handle handle;
	uint64_t id;
	struct femur_partition partition;
	struct femur_context_work *work;
};

extern FEMUR_API struct femur_handles femur_execution_contexts;

/* Both return NULL if memory ran out. */
FEMUR_API struct femur_execution_context *
femur_context_create(const struct femur_partition *partition);
FEMUR_API struct femur_execution_context *femur_context_primary(struct femur_device *device);
/* Its streams are detached, and their captures invalidated. A primary context cannot be destroyed.
 */
FEMUR_API enum femur_status femur_context_destroy(struct femur_execution_context *context);

/* Creates one of the program's streams. `context` may be NULL, for the primary one. */
FEMUR_API enum femur_status femur_create_stream(const struct femur_partition *partition,
						struct femur_execution_context *context,
						enum femur_stream_kind kind,
						enum femur_priority priority,
						struct femur_stream **out_stream);
/* Takes the stream out of any capture first. Its pending work stays a part of its context's. */
FEMUR_API enum femur_status femur_destroy_stream(struct femur_stream *stream);

/* These three fail while a stream of the context is capturing. */
FEMUR_API enum femur_status femur_context_synchronize(struct femur_execution_context *context);
FEMUR_API enum femur_status femur_context_record(struct femur_execution_context *context,
						 struct femur_event *event);
/* Also the streams that are created later wait for the event. */
FEMUR_API enum femur_status femur_context_await(struct femur_execution_context *context,
						struct femur_event *event);

#endif
