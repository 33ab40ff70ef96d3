/*
 * A stream is an order of work on one device. It is a small record, which is bound to a queue at
 * its first submission. It chooses a queue again whenever another stream has taken that one over.
 */
#ifndef FEMUR_STREAM_STREAM_H
#define FEMUR_STREAM_STREAM_H

#include "device/machine.h"
#include "stream/state.h"
#include "tool/tool.h"

extern FEMUR_API struct femur_handles femur_streams;

/* Sets up the device's null stream. */
void femur_null_stream_init(struct femur_device *device);

static inline struct femur_stream *femur_null_stream(const struct femur_device *device)
{
	return &device->stream->null_stream;
}

FEMUR_API enum femur_status femur_stream_create(struct femur_device *device,
						enum femur_stream_kind kind,
						enum femur_priority priority,
						struct femur_stream **out_stream);
/* The same for a stream that runs on queues with these traits. */
enum femur_status femur_stream_create_on(struct femur_device *device, enum femur_stream_kind kind,
					 const struct femur_queue_traits *traits,
					 struct femur_stream **out_stream);
/* Creates a stream that the program never gets. It is no valid handle, and it outlives a reset. */
FEMUR_API enum femur_status femur_stream_create_private(struct femur_device *device,
							enum femur_stream_kind kind,
							struct femur_stream **out_stream);
/* Creates a private, independent stream that runs on queues with these traits. */
enum femur_status femur_stream_create_with_traits(struct femur_device *device,
						  const struct femur_queue_traits *traits,
						  struct femur_stream **out_stream);
/* The traits of the queues that the stream runs on. */
FEMUR_API struct femur_queue_traits femur_stream_traits(const struct femur_stream *stream);
/*
 * Returns the private stream that takes this stream's cooperative launches. It is on a deferred
 * queue for good. The caller keeps other threads from doing the same.
 */
enum femur_status femur_stream_cooperative(struct femur_stream *stream,
					   struct femur_stream **out_stream);
/* Does not wait. What was submitted still runs, and keeps its order with the null stream. */
FEMUR_API enum femur_status femur_stream_destroy(struct femur_stream *stream);
/* These are its two steps. The first makes the handle invalid, or returns false if it was already.
 */
bool femur_stream_withdraw(struct femur_stream *stream);
void femur_stream_free(struct femur_stream *stream);

/* Describes a stream to tools. */
#define FEMUR_TOOL_STREAM(stream) \
	(&(struct femur_tool_stream){ (stream)->id, (stream)->device->ordinal, \
				      (stream)->kind == FEMUR_STREAM_NULL, \
				      (stream)->kind == FEMUR_STREAM_BLOCKING, \
				      (stream)->private && !(stream)->runs_branch })

/* Locks the stream's queue, with room for one packet and its arguments. */
enum femur_status femur_stream_begin(struct femur_stream *stream, size_t kernarg_bytes,
				     struct femur_queue **out_queue);
/* The same for a packet that waits for the host. The stream may move to a deferred queue for it. */
enum femur_status femur_stream_begin_blocking(struct femur_stream *stream,
					      struct femur_queue **out_queue);
/*
 * After that, appends a wait for a fence that the host will signal. Returns a reference to the
 * fence of the stream's earlier work, or NULL if that work is complete.
 */
enum femur_status femur_stream_append_host_wait(struct femur_stream *stream,
						struct femur_queue *queue,
						struct femur_fence *fence,
						struct femur_fence **out_earlier);
/* Counts the queue's packets so far as the stream's work, and unlocks the queue. */
void femur_stream_end(struct femur_stream *stream, struct femur_queue *queue);

/* The end of the work that has been submitted to the stream. */
struct femur_sync_point femur_stream_tail(struct femur_stream *stream);
/* Whether the stream's next work is known to come after the point. */
bool femur_stream_follows(struct femur_stream *stream, struct femur_sync_point point);
/* Returns a reference to a fence after all that the stream's next work would follow, or NULL. */
FEMUR_API enum femur_status femur_stream_fence(struct femur_stream *stream,
					       struct femur_fence **out_fence);
/* The same, but never NULL. The fence's time is when the stream got here, and not before this call.
 */
enum femur_status femur_stream_timed_fence(struct femur_stream *stream,
					   struct femur_fence **out_fence);

/* Waits, or only polls, for the stream's work. On the null stream that covers the blocking ones. */
FEMUR_API enum femur_status femur_stream_finish(struct femur_stream *stream, bool block);
/* Waits for all that the stream's next work would follow, so that the host can do that work. */
enum femur_status femur_stream_drain(struct femur_stream *stream);

/* Each makes the stream's later work wait: for a fence, which may be NULL; a point; a stream. */
FEMUR_API enum femur_status femur_stream_await(struct femur_stream *stream,
					       struct femur_fence *fence);
enum femur_status femur_stream_await_point(struct femur_stream *stream,
					   struct femur_sync_point point);
enum femur_status femur_stream_await_stream(struct femur_stream *stream,
					    struct femur_stream *leader);
/* Takes over the fence of work that has begun elsewhere. If the stream cannot wait, the host does.
 */
enum femur_status femur_stream_await_started(struct femur_stream *stream, struct femur_fence *done);

#endif
