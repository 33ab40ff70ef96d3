/*
 * A stream is an order of work on one device. It is a small record: at its first submission it is
 * bound to one of the device's hardware queues, and it leaves that only if another stream makes the
 * queue wait for the host, or for a backlog.
 */
#ifndef FEMUR_STREAM_STREAM_H
#define FEMUR_STREAM_STREAM_H

#include "device/machine.h"
#include "device/queue.h"
#include "util/handles.h"

enum femur_stream_kind {
	FEMUR_STREAM_INDEPENDENT,
	FEMUR_STREAM_BLOCKING, /* Its work and the null stream's run in the order of submission. */
	FEMUR_STREAM_NULL,
};

struct femur_stream {
	struct femur_handle handle;
	struct femur_device *device;
	/* These three change under the lock of the queue that the stream has until then. */
	struct femur_queue *_Atomic queue;
	_Atomic uint64_t tail;	  /* The queue's position after this stream's last packet. */
	_Atomic uint64_t episode; /* The queue's, when the stream last chose to stay on it. */
	/* It is bound, and has nothing to wait for on the other side of the null stream's rule. */
	atomic_bool ready;
	bool private;
	atomic_bool waits_asleep;
	_Atomic uint8_t wait_policy; /* The entry layer's. */
	uint64_t id;		     /* Unique in the process. */
	enum femur_stream_kind kind;
	enum femur_priority priority;
	/* Among the blocking streams that have submitted since the null stream did. */
	struct femur_stream *next_active, **active_link;
	struct femur_capture *_Atomic capture; /* While its work goes into a graph. */
};

extern FEMUR_API struct femur_handles femur_streams;
extern FEMUR_API struct femur_stream *_Atomic femur_null_streams[FEMUR_MAX_DEVICES];

FEMUR_API enum femur_status femur_stream_create(struct femur_device *device,
						enum femur_stream_kind kind,
						enum femur_priority priority,
						struct femur_stream **out_stream);
/* The same, for a stream that the program never gets: it is no handle, and outlives a reset. */
FEMUR_API enum femur_status femur_stream_create_private(struct femur_device *device,
							enum femur_stream_kind kind,
							struct femur_stream **out_stream);
/* A blocking stream whose kernels run only on the multiprocessors of the mask. */
FEMUR_API enum femur_status femur_stream_create_masked(struct femur_device *device,
						       const uint32_t mask[FEMUR_CU_MASK_WORDS],
						       struct femur_stream **out_stream);
/* The device's one private stream on its cooperative queue. It is never destroyed. */
FEMUR_API enum femur_status femur_stream_cooperative(struct femur_device *device,
						     struct femur_stream **out_stream);
/* A private stream on a backlog, so that submitting to it never waits for room. */
enum femur_status femur_stream_create_on_backlog(struct femur_device *device, bool cooperative,
						 struct femur_stream **out_stream);
/* Does not wait: what was submitted still runs, and in order with the null stream. */
FEMUR_API enum femur_status femur_stream_destroy(struct femur_stream *stream);

FEMUR_API FEMUR_COLD struct femur_stream *femur_stream_create_null(struct femur_device *device);

/* Neither ever fails. */
static inline struct femur_stream *femur_null_stream_at(int ordinal)
{
	struct femur_stream *stream =
		atomic_load_explicit(&femur_null_streams[ordinal], memory_order_acquire);

	return likely(stream) ? stream : femur_stream_create_null(femur_device_at(ordinal));
}

static inline struct femur_stream *femur_null_stream(const struct femur_device *device)
{
	return femur_null_stream_at(device->ordinal);
}

/* Waits, or only polls, for the stream's work; on the null stream, for all blocking streams too. */
FEMUR_API enum femur_status femur_stream_finish(struct femur_stream *stream, bool block);

/*
 * Under the queue's lock, whether the stream may submit to it. Whoever clears `ready` then takes
 * the lock, and so sees every packet that got past the test.
 */
static inline bool femur_stream_settled(const struct femur_stream *stream,
					const struct femur_queue *queue)
{
	return stream->ready && stream->episode == queue->episode;
}

FEMUR_COLD enum femur_status femur_stream_begin_slowly(struct femur_stream *stream,
						       size_t kernarg_bytes,
						       struct femur_queue **out_queue);

/* As femur_stream_begin, if that needs nothing but the lock. Otherwise NULL. */
static inline struct femur_queue *femur_stream_begin_quickly(struct femur_stream *stream,
							     size_t kernarg_bytes)
{
	struct femur_queue *queue = atomic_load_explicit(&stream->queue, memory_order_acquire);

	if (unlikely(!queue || femur_device_fault(stream->device) || !femur_try_lock(&queue->lock)))
		return NULL;
	if (likely(femur_queue_has_room(queue, kernarg_bytes) &&
		   femur_stream_settled(stream, queue)))
		return queue;
	femur_unlock(&queue->lock);
	return NULL;
}

/* Locks the stream's queue, with room for one packet and its arguments. */
static inline enum femur_status femur_stream_begin(struct femur_stream *stream,
						   size_t kernarg_bytes,
						   struct femur_queue **out_queue)
{
	*out_queue = femur_stream_begin_quickly(stream, kernarg_bytes);
	return likely(*out_queue) ? FEMUR_OK
				  : femur_stream_begin_slowly(stream, kernarg_bytes, out_queue);
}

/* The same, for a queue that the stream may make wait for the host. */
enum femur_status femur_stream_begin_hold(struct femur_stream *stream,
					  struct femur_queue **out_queue);
/* After that: appends a wait for a gate, and gives a reference to the fence before it, or NULL. */
enum femur_status femur_stream_append_gate(struct femur_stream *stream, struct femur_queue *queue,
					   struct femur_fence *gate, struct femur_fence **out_due);
/* As femur_queue_hold. FEMUR_NOT_READY if no more hardware queues may be held. */
enum femur_status femur_stream_hold(struct femur_stream *stream, struct femur_queue *queue);

/* Counts the queue's packets so far as the stream's work, and unlocks. */
static inline void femur_stream_end(struct femur_stream *stream, struct femur_queue *queue)
{
	atomic_store_explicit(&stream->tail, queue->written, memory_order_release);
	femur_queue_end(queue);
}

/*
 * Gives a reference to a fence after all the work that the stream's next operation would follow, or
 * NULL if that is complete. A `fresh` fence is always a new packet, and so has a time of its own.
 */
FEMUR_API enum femur_status femur_stream_fence(struct femur_stream *stream, bool fresh,
					       struct femur_fence **out_fence);
/* Takes over the fence of work begun elsewhere. If the stream cannot wait, the host does. */
enum femur_status femur_stream_await_started(struct femur_stream *stream, struct femur_fence *done);
/* Makes the stream's later work wait for the fence, which may be NULL. */
FEMUR_API enum femur_status femur_stream_await(struct femur_stream *stream,
					       struct femur_fence *fence);
/* The same for a position in any queue, or in none. */
enum femur_status femur_stream_await_position(struct femur_stream *stream,
					      struct femur_queue *queue, uint64_t position);
/* The same for the work that another stream has so far. */
enum femur_status femur_stream_await_stream(struct femur_stream *stream,
					    struct femur_stream *leader);

#endif
