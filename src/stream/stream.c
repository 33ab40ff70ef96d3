#include "stream/stream.h"

#include "queue/set.h"
#include "stream/binding.h"
#include "stream/null_order.h"

FEMUR_DEFINE_HANDLES(femur_streams, struct femur_stream);

static void init(struct femur_stream *stream, struct femur_device *device,
		 enum femur_stream_kind kind)
{
	static _Atomic uint64_t last_id;

	stream->device = device;
	stream->id = ++last_id;
	stream->private = kind != FEMUR_STREAM_NULL;
	stream->kind = kind;
	stream->priority = FEMUR_PRIORITY_NORMAL;
}

void femur_null_stream_init(struct femur_device *device)
{
	init(femur_null_stream(device), device, FEMUR_STREAM_NULL);
}

enum femur_status femur_stream_create_private(struct femur_device *device,
					      enum femur_stream_kind kind,
					      struct femur_stream **out_stream)
{
	struct femur_stream *stream = femur_handles_allocate(&femur_streams);

	if (!stream)
		return femur_fail(FEMUR_NO_MEMORY, "no room for another stream");
	init(stream, device, kind);
	*out_stream = stream;
	return FEMUR_OK;
}

static void publish(struct femur_stream *stream)
{
	stream->private = false;
	femur_handle_publish(&stream->handle);
}

enum femur_status femur_stream_create(struct femur_device *device, enum femur_stream_kind kind,
				      enum femur_priority priority,
				      struct femur_stream **out_stream)
{
	enum femur_status status = femur_stream_create_private(device, kind, out_stream);

	if (status)
		return status;
	(*out_stream)->priority = priority;
	publish(*out_stream);
	return FEMUR_OK;
}

/* Only its queue remembers a stream's traits beyond the priority, so such a stream is bound at
 * once. */
enum femur_status femur_stream_create_with_traits(struct femur_device *device,
						  const struct femur_queue_traits *traits,
						  struct femur_stream **out_stream)
{
	struct femur_stream *stream;
	struct femur_queue *queue = NULL;
	enum femur_status status =
		femur_stream_create_private(device, FEMUR_STREAM_INDEPENDENT, &stream);

	if (status)
		return status;
	if ((traits->cooperative || traits->background || femur_queue_masked(traits)) &&
	    (status = femur_queue_acquire_any(device, traits, &queue))) {
		femur_stream_destroy(stream);
		return status;
	}
	stream->priority = traits->priority;
	stream->queue = queue;
	*out_stream = stream;
	return FEMUR_OK;
}

/* A stream moves only among queues with the same traits, and a queue's struct is never freed. */
struct femur_queue_traits femur_stream_traits(const struct femur_stream *stream)
{
	const struct femur_queue *queue = stream->queue;

	return queue ? *femur_queue_traits(queue)
		     : (struct femur_queue_traits){ .priority = stream->priority };
}

enum femur_status femur_stream_create_on(struct femur_device *device, enum femur_stream_kind kind,
					 const struct femur_queue_traits *traits,
					 struct femur_stream **out_stream)
{
	enum femur_status status = femur_stream_create_with_traits(device, traits, out_stream);

	if (status)
		return status;
	(*out_stream)->kind = kind;
	publish(*out_stream);
	return FEMUR_OK;
}

static enum femur_status defer(struct femur_stream *stream, enum femur_deferral reason)
{
	femur_mutex_lock(&stream->device->stream->lock);

	enum femur_status status = femur_stream_defer(stream, reason);

	femur_mutex_unlock(&stream->device->stream->lock);
	return status;
}

enum femur_status femur_stream_cooperative(struct femur_stream *stream,
					   struct femur_stream **out_stream)
{
	const struct femur_queue_traits traits = { FEMUR_PRIORITY_NORMAL, .cooperative = true };
	enum femur_status status =
		stream->cooperative ? FEMUR_OK
				    : femur_stream_create_with_traits(stream->device, &traits,
								      &stream->cooperative);

	*out_stream = stream->cooperative;
	return status ?: defer(stream->cooperative, FEMUR_DEFER_COOPERATIVE);
}

static void destroy(struct femur_stream *stream)
{
	if (stream->queue) {
		femur_mutex_lock(&stream->device->stream->lock);
		femur_null_order_leave(stream);
		femur_mutex_unlock(&stream->device->stream->lock);
		femur_queue_release(stream->queue);
	}
	femur_handles_free(&femur_streams, stream);
}

bool femur_stream_withdraw(struct femur_stream *stream)
{
	return stream->private || femur_handle_revoke(&stream->handle);
}

void femur_stream_free(struct femur_stream *stream)
{
	if (stream->cooperative)
		destroy(stream->cooperative);
	destroy(stream);
}

enum femur_status femur_stream_destroy(struct femur_stream *stream)
{
	if (!femur_stream_withdraw(stream))
		return FEMUR_BAD_HANDLE;
	femur_stream_free(stream);
	return FEMUR_OK;
}

/* Binds or moves the stream, and establishes its order with the null stream. */
static FEMUR_COLD enum femur_status prepare(struct femur_stream *stream)
{
	femur_mutex_lock(&stream->device->stream->lock);

	enum femur_status status = femur_device_fault(stream->device) ?: femur_stream_bind(stream);

	if (!status && !stream->ready) {
		status = femur_null_order_join(stream);
		stream->ready = !status;
	}
	femur_mutex_unlock(&stream->device->stream->lock);
	return status;
}

/* A thread that has to wait lets go of every lock, and starts again after a pause. */
enum femur_status femur_stream_begin(struct femur_stream *stream, size_t kernarg_bytes,
				     struct femur_queue **out_queue)
{
	struct femur_backoff backoff = { 0 };

	for (;;) {
		struct femur_queue *queue = *out_queue = stream->queue;
		enum femur_status status = FEMUR_OK;

		if (likely(queue)) {
			femur_queue_lock(queue);
			if (likely(femur_stream_may_submit(stream, femur_queue_generation(queue)) &&
				   !(status = femur_queue_make_room(queue, kernarg_bytes))))
				return FEMUR_OK;
			femur_queue_unlock(queue);
		}
		if (!status)
			status = prepare(stream);
		else if (status == FEMUR_NOT_READY && !femur_queue_is_deferred(queue))
			status = defer(stream, FEMUR_DEFER_OVERFLOW) ? FEMUR_NOT_READY : FEMUR_OK;
		if (!status)
			continue;
		if (status != FEMUR_NOT_READY)
			return status;
		if (!backoff.polls)
			backoff = femur_device_backoff(stream->device);
		femur_backoff_pause(&backoff);
	}
}

enum femur_status femur_stream_begin_blocking(struct femur_stream *stream,
					      struct femur_queue **out_queue)
{
	enum femur_status status;

	while (!(status = femur_stream_begin(stream, 0, out_queue)) &&
	       !femur_queue_may_block(*out_queue, false)) {
		femur_queue_unlock(*out_queue);
		if ((status = defer(stream, FEMUR_DEFER_HOST_WAIT)) && status != FEMUR_NOT_READY)
			break;
	}
	return status;
}

enum femur_status femur_stream_append_host_wait(struct femur_stream *stream,
						struct femur_queue *queue,
						struct femur_fence *fence,
						struct femur_fence **out_earlier)
{
	enum femur_status status = femur_queue_fence_at(queue, stream->tail, out_earlier)
					   ?: femur_queue_block(queue)
					   ?: femur_queue_append_wait(queue, fence, true);
	if (!status)
		stream->tail = femur_queue_position(queue);
	return status;
}

void femur_stream_end(struct femur_stream *stream, struct femur_queue *queue)
{
	atomic_store_explicit(&stream->tail, femur_queue_position(queue), memory_order_release);
	femur_queue_unlock(queue);
}

/* Locks the stream's queue, though the stream may be moving. Returns NULL if it has none. */
static struct femur_queue *lock_queue(struct femur_stream *stream)
{
	for (struct femur_queue *queue; (queue = stream->queue); femur_queue_unlock(queue)) {
		femur_queue_lock(queue);
		if (queue == stream->queue)
			return queue;
	}
	return NULL;
}

struct femur_sync_point femur_stream_tail(struct femur_stream *stream)
{
	struct femur_sync_point tail = { lock_queue(stream), 0 };

	if (tail.queue) {
		tail.position = stream->tail;
		femur_queue_unlock(tail.queue);
	}
	return tail;
}

bool femur_stream_follows(struct femur_stream *stream, struct femur_sync_point point)
{
	struct femur_queue *queue = lock_queue(stream);
	const bool follows = queue && femur_queue_follows(queue, stream->tail, point);

	if (queue)
		femur_queue_unlock(queue);
	return follows;
}

/* A fence needs no queue of the stream's own, since one that it has lost ends its work with one. */
static enum femur_status fence_at_tail(struct femur_stream *stream, struct femur_fence **out_fence)
{
	enum femur_status status = femur_device_fault(stream->device);
	struct femur_queue *queue = status ? NULL : lock_queue(stream);

	*out_fence = NULL;
	if (queue) {
		status = femur_queue_fence_at(queue, stream->tail, out_fence);
		femur_queue_unlock(queue);
	}
	return status;
}

enum femur_status femur_stream_fence(struct femur_stream *stream, struct femur_fence **out_fence)
{
	struct femur_queue *queue;

	if (!stream->ready && stream->kind != FEMUR_STREAM_INDEPENDENT) {
		enum femur_status status = femur_stream_begin(stream, 0, &queue);

		if (status)
			return status;
		femur_queue_unlock(queue);
	}
	return fence_at_tail(stream, out_fence);
}

enum femur_status femur_stream_timed_fence(struct femur_stream *stream,
					   struct femur_fence **out_fence)
{
	struct femur_queue *queue;
	enum femur_status status = femur_stream_begin(stream, 0, &queue);

	if (status)
		return status;
	/* Tools time a copy between the packets of two fences, which must not be its own. */
	status = femur_tools.need_times ? femur_queue_append_fence(queue, out_fence)
					: femur_queue_timed_fence(queue, out_fence);
	femur_stream_end(stream, queue);
	return status;
}

static enum femur_status finish_all_blocking(struct femur_device *device, bool block)
{
	femur_sync_points points = { 0 };

	femur_mutex_lock(&device->stream->lock);

	const bool complete = femur_null_order_tails(device->stream, &points);

	femur_mutex_unlock(&device->stream->lock);
	return femur_sync_points_finish(&points, complete ? FEMUR_OK : FEMUR_NO_MEMORY, block);
}

enum femur_status femur_stream_finish(struct femur_stream *stream, bool block)
{
	enum femur_status status = femur_device_fault(stream->device);
	struct femur_fence *fence;

	if (status)
		return status;
	if (stream->kind == FEMUR_STREAM_NULL && !stream->ready) {
		status = finish_all_blocking(stream->device, block);
	} else if (!(status = fence_at_tail(stream, &fence))) {
		if (block && stream->waits_asleep)
			femur_fence_wait(fence, true);
		status = femur_fence_finish(fence, block);
	}
	if (!status)
		FEMUR_NOTIFY(stream_finished, FEMUR_TOOL_STREAM(stream));
	return status;
}

/* A blocking stream's next work would also follow the null stream, which its own tail may not. */
enum femur_status femur_stream_drain(struct femur_stream *stream)
{
	struct femur_fence *fence = NULL;

	if (stream->kind != FEMUR_STREAM_BLOCKING)
		return femur_stream_finish(stream, true);

	enum femur_status status =
		femur_stream_fence(stream, &fence) ?: femur_fence_finish(fence, true);

	if (!status)
		FEMUR_NOTIFY(stream_finished, FEMUR_TOOL_STREAM(stream));
	return status;
}

enum femur_status femur_stream_await(struct femur_stream *stream, struct femur_fence *fence)
{
	enum femur_status status;

	while ((status = femur_fence_poll(fence)) == FEMUR_NOT_READY) {
		struct femur_queue *queue;
		uint64_t position;

		status = fence->host_dependent ? femur_stream_begin_blocking(stream, &queue)
					       : femur_stream_begin(stream, 0, &queue);
		if (status)
			break;
		status = femur_stream_append_wait(queue, fence, &position);
		if (!status)
			stream->tail = MAX(stream->tail, position);
		femur_queue_unlock(queue);
		if (status != FEMUR_NOT_READY)
			break;
	}
	return status;
}

enum femur_status femur_stream_await_point(struct femur_stream *stream,
					   struct femur_sync_point point)
{
	struct femur_fence *fence;
	enum femur_status status =
		femur_sync_point_fence(point, &fence) ?: femur_stream_await(stream, fence);

	femur_fence_release(fence);
	return status;
}

enum femur_status femur_stream_await_stream(struct femur_stream *stream,
					    struct femur_stream *leader)
{
	struct femur_fence *fence = NULL;
	enum femur_status status = stream == leader ? FEMUR_OK : femur_stream_fence(leader, &fence);

	if (!status && fence)
		status = femur_stream_await(stream, fence);
	femur_fence_release(fence);
	FEMUR_NOTIFY(stream_record, FEMUR_TOOL_STREAM(leader), leader);
	FEMUR_NOTIFY(stream_await, FEMUR_TOOL_STREAM(stream), leader);
	return status;
}

enum femur_status femur_stream_await_started(struct femur_stream *stream, struct femur_fence *done)
{
	if (femur_stream_await(stream, done))
		return femur_fence_finish(done, true);
	femur_fence_release(done);
	return FEMUR_OK;
}
