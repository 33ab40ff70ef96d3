#include "stream/stream.h"

#include <string.h>

#include "device/backlog.h"
#include "device/spots.h"
#include "stream/binding.h"
#include "trace/checked.h"

/*
 * The null stream's rule costs packets only when work changes sides. A blocking stream is listed as
 * active from its first submission until the null stream's next; it is ready while it is listed,
 * and the null stream is ready while the list is empty.
 */
struct order {
	/* Taken before a queue's, never after. Nobody waits for room while holding it. */
	pthread_mutex_t lock;
	struct femur_stream *active;
	/* Queues with work of streams that have left the list, which nothing follows yet. */
	struct femur_queue *departed;
	struct femur_stream null_stream;
	struct femur_stream *cooperative;
};

FEMUR_DEFINE_HANDLES(femur_streams, struct femur_stream);
struct femur_stream *_Atomic femur_null_streams[FEMUR_MAX_DEVICES];

/* All zeros is an unlocked mutex in glibc, and keeps this array out of the file. */
static struct order orders[FEMUR_MAX_DEVICES];

static _Atomic uint64_t last_id;

static struct order *lock_order(const struct femur_device *device)
{
	struct order *order = &orders[device->ordinal];

	pthread_mutex_lock(&order->lock);
	return order;
}

enum femur_status femur_stream_create_private(struct femur_device *device,
					      enum femur_stream_kind kind,
					      struct femur_stream **out_stream)
{
	struct femur_stream *stream = femur_handles_take(&femur_streams);

	if (!stream)
		return femur_fail(FEMUR_NO_MEMORY, "no room for another stream");
	stream->device = device;
	stream->id = ++last_id;
	stream->private = true;
	stream->kind = kind;
	stream->priority = FEMUR_PRIORITY_NORMAL;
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

/* Only its queue remembers such traits, so the stream is bound at once. */
static enum femur_status create_bound(struct femur_device *device, enum femur_stream_kind kind,
				      __typeof__(femur_queue_acquire) *acquire,
				      const struct femur_queue_traits *traits,
				      struct femur_stream **out_stream)
{
	struct femur_queue *queue;
	enum femur_status status = acquire(device, traits, &queue);

	if (status)
		return status;
	status = femur_stream_create_private(device, kind, out_stream);
	if (status) {
		femur_queue_release(queue);
		return status;
	}
	(*out_stream)->queue = queue;
	/* A hardware queue may be held by now, which the first submission finds out. */
	(*out_stream)->episode = queue->backlog ? queue->episode : 0;
	return FEMUR_OK;
}

enum femur_status femur_stream_create_masked(struct femur_device *device,
					     const uint32_t mask[FEMUR_CU_MASK_WORDS],
					     struct femur_stream **out_stream)
{
	struct femur_queue_traits traits = { .priority = FEMUR_PRIORITY_NORMAL };

	memcpy(traits.mask, mask, sizeof(traits.mask));

	enum femur_status status = create_bound(device, FEMUR_STREAM_BLOCKING, femur_queue_acquire,
						&traits, out_stream);

	if (!status)
		publish(*out_stream);
	return status;
}

enum femur_status femur_stream_create_on_backlog(struct femur_device *device, bool cooperative,
						 struct femur_stream **out_stream)
{
	const struct femur_queue_traits traits = { .priority = FEMUR_PRIORITY_NORMAL,
						   .cooperative = cooperative };

	return create_bound(device, FEMUR_STREAM_INDEPENDENT, femur_backlog_acquire, &traits,
			    out_stream);
}

enum femur_status femur_stream_cooperative(struct femur_device *device,
					   struct femur_stream **out_stream)
{
	const struct femur_queue_traits traits = { .priority = FEMUR_PRIORITY_NORMAL,
						   .cooperative = true };
	struct order *order = lock_order(device);
	enum femur_status status =
		order->cooperative
			? FEMUR_OK
			: create_bound(device, FEMUR_STREAM_INDEPENDENT, femur_queue_acquire,
				       &traits, &order->cooperative);

	*out_stream = order->cooperative;
	pthread_mutex_unlock(&order->lock);
	return status;
}

struct femur_stream *femur_stream_create_null(struct femur_device *device)
{
	struct order *order = lock_order(device);
	struct femur_stream *stream = &order->null_stream;

	if (!stream->device) {
		stream->device = device;
		stream->id = ++last_id;
		stream->kind = FEMUR_STREAM_NULL;
		stream->priority = FEMUR_PRIORITY_NORMAL;
		femur_null_streams[device->ordinal] = stream;
	}
	pthread_mutex_unlock(&order->lock);
	return stream;
}

/* Caller holds the order's lock. */
static void deactivate(struct order *order, struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;
	uint64_t tail = femur_stream_stop(stream);

	if (tail > queue->completed) {
		if (!queue->departed) {
			queue->next_departed = order->departed;
			order->departed = queue;
		}
		queue->departed = MAX(queue->departed, tail);
	}
	*stream->active_link = stream->next_active;
	if (stream->next_active)
		stream->next_active->active_link = stream->active_link;
	stream->active_link = NULL;
}

enum femur_status femur_stream_destroy(struct femur_stream *stream)
{
	if (!stream->private && !femur_handle_revoke(&stream->handle))
		return FEMUR_BAD_HANDLE;
	if (stream->queue) {
		struct order *order = lock_order(stream->device);

		if (stream->active_link)
			deactivate(order, stream);
		pthread_mutex_unlock(&order->lock);
		femur_queue_release(stream->queue);
	}
	femur_handles_give(&femur_streams, stream);
	return FEMUR_OK;
}

/* Makes the stream wait for the fence and for a position of its own queue, which it unlocks. */
static enum femur_status follow_locked(struct femur_stream *stream, struct femur_fence *fence,
				       uint64_t own_position)
{
	struct femur_queue *queue = stream->queue;
	uint64_t position;
	enum femur_status status = femur_stream_append_wait(stream, queue, fence, &position);

	if (!status)
		stream->tail = MAX(stream->tail, MAX(position, own_position));
	femur_queue_end(queue);
	return status;
}

/* Makes the stream wait for a position of any queue of its device. Under the order's lock. */
static enum femur_status follow(struct femur_stream *stream, struct femur_queue *other,
				uint64_t position)
{
	struct femur_fence *fence = NULL;
	enum femur_status status = FEMUR_OK;

	if (!other || position <= other->completed)
		return FEMUR_OK;
	if (other != stream->queue)
		status = femur_queue_try_fence(other, position, &fence);
	if (!status)
		status = femur_queue_try_begin(stream->queue);
	if (!status && femur_fence_may_hang(fence) && !femur_queue_may_hold(stream->queue)) {
		femur_queue_end(stream->queue);
		status = femur_stream_bind_backlog(stream) ?: femur_queue_try_begin(stream->queue);
	}
	if (!status)
		status = follow_locked(stream, fence, other == stream->queue ? position : 0);
	femur_fence_release(fence);
	return status;
}

static enum femur_status join_blocking_streams(struct order *order, struct femur_stream *stream)
{
	while (order->active)
		deactivate(order, order->active);
	for (struct femur_queue *queue; (queue = order->departed);) {
		enum femur_status status = follow(stream, queue, queue->departed);

		if (status)
			return status;
		queue->departed = 0;
		order->departed = queue->next_departed;
	}
	return FEMUR_OK;
}

static enum femur_status join_null_stream(struct order *order, struct femur_stream *stream)
{
	struct femur_stream *null_stream = &order->null_stream;
	enum femur_status status =
		follow(stream, null_stream->queue, femur_stream_stop(null_stream));

	if (status)
		return status;
	stream->next_active = order->active;
	stream->active_link = &order->active;
	if (order->active)
		order->active->active_link = &stream->next_active;
	order->active = stream;
	return FEMUR_OK;
}

/* Binds or moves the stream, and settles its order with the null stream. */
static enum femur_status prepare(struct femur_stream *stream)
{
	struct order *order = lock_order(stream->device);
	enum femur_status status = femur_stream_bind(stream);

	if (!status && !stream->ready) {
		if (stream->kind == FEMUR_STREAM_NULL)
			status = join_blocking_streams(order, stream);
		else if (stream->kind == FEMUR_STREAM_BLOCKING)
			status = join_null_stream(order, stream);
		stream->ready = !status;
	}
	pthread_mutex_unlock(&order->lock);
	return status;
}

/* Whoever finds no room lets go of every lock, and starts again. */
enum femur_status femur_stream_begin_slowly(struct femur_stream *stream, size_t kernarg_bytes,
					    struct femur_queue **out_queue)
{
	for (unsigned step = 0;;) {
		struct femur_queue *queue = *out_queue = stream->queue;
		enum femur_status status = femur_device_fault(stream->device);
		bool settled = false;

		if (!status && queue) {
			femur_lock(&queue->lock);
			settled = femur_stream_settled(stream, queue);
			if (settled && !(status = femur_queue_find_room(queue, kernarg_bytes)))
				return FEMUR_OK;
			femur_unlock(&queue->lock);
		}
		if (!status && !settled)
			status = prepare(stream);
		if (status == FEMUR_NOT_READY)
			femur_device_pause(stream->device, step++);
		else if (status)
			return status;
	}
}

enum femur_status femur_stream_begin_hold(struct femur_stream *stream,
					  struct femur_queue **out_queue)
{
	enum femur_status status;

	while (!(status = femur_stream_begin(stream, 0, out_queue)) &&
	       !femur_queue_may_hold(*out_queue)) {
		femur_queue_end(*out_queue);

		struct order *order = lock_order(stream->device);

		status = femur_stream_bind_backlog(stream);
		pthread_mutex_unlock(&order->lock);
		if (status && status != FEMUR_NOT_READY)
			break;
	}
	return status;
}

/* The host can wait for each queue itself, which needs no packet that waits for another. */
static enum femur_status finish_all_blocking(struct femur_stream *null_stream, bool block)
{
	struct order *order = lock_order(null_stream->device);
	enum femur_status status = femur_device_fault(null_stream->device);
	femur_spots spots = { 0 };

	while (order->active)
		deactivate(order, order->active);
	for (struct femur_queue **link = &order->departed, *queue; (queue = *link) && !status;) {
		if (queue->departed <= queue->completed) {
			queue->departed = 0;
			*link = queue->next_departed;
		} else {
			status = femur_spots_add(&spots, queue, queue->departed);
			link = &queue->next_departed;
		}
	}
	if (!status && null_stream->queue)
		status = femur_spots_add(&spots, null_stream->queue, null_stream->tail);
	pthread_mutex_unlock(&order->lock);
	return femur_spots_finish(&spots, status, block);
}

/* Reads the queue and the tail as a pair, though the stream may be moving. */
static struct femur_queue *last_work(struct femur_stream *stream, uint64_t *out_tail)
{
	struct femur_queue *queue = stream->queue, *locked = NULL;

	while (queue != locked) {
		locked = queue;
		femur_lock(&locked->lock);
		queue = stream->queue;
		*out_tail = stream->tail;
		femur_unlock(&locked->lock);
	}
	return queue;
}

static enum femur_status finish(struct femur_stream *stream, bool block)
{
	if (stream->kind == FEMUR_STREAM_NULL && !stream->ready)
		return finish_all_blocking(stream, block);

	uint64_t tail;
	struct femur_queue *queue = last_work(stream, &tail);
	struct femur_fence *fence = NULL;
	enum femur_status status = femur_device_fault(stream->device);

	if (!status && queue)
		status = (block ? femur_queue_fence : femur_queue_try_fence)(queue, tail, &fence);
	if (!status && block && stream->waits_asleep)
		femur_fence_wait(fence, true);
	return status ? status : femur_fence_finish(fence, block);
}

enum femur_status femur_stream_finish(struct femur_stream *stream, bool block)
{
	enum femur_status status = finish(stream, block);

	if (!status)
		FEMUR_TELL_CHECKER(finish_stream, FEMUR_CHECKED(stream));
	return status;
}

enum femur_status femur_stream_fence(struct femur_stream *stream, bool fresh,
				     struct femur_fence **out_fence)
{
	struct femur_queue *queue;
	enum femur_status status = femur_stream_begin(stream, 0, &queue);

	if (status)
		return status;
	if (!fresh) {
		status = femur_queue_cover(queue, stream->tail, out_fence);
		femur_queue_end(queue);
		return status;
	}
	status = femur_queue_append_fence(queue);
	if (!status)
		*out_fence = femur_fence_retain(queue->last_pending);
	femur_stream_end(stream, queue);
	return status;
}

enum femur_status femur_stream_await(struct femur_stream *stream, struct femur_fence *fence)
{
	struct femur_queue *queue;
	enum femur_status status;

	if (!fence)
		return FEMUR_OK;
	do {
		status = femur_fence_poll(fence);
		if (status != FEMUR_NOT_READY)
			return status;
		status = fence->late ? femur_stream_begin_hold(stream, &queue)
				     : femur_stream_begin(stream, 0, &queue);
	} while (!status && (status = follow_locked(stream, fence, 0)) == FEMUR_NOT_READY);
	return status;
}

enum femur_status femur_stream_await_started(struct femur_stream *stream, struct femur_fence *done)
{
	if (femur_stream_await(stream, done))
		return femur_fence_finish(done, true);
	femur_fence_release(done);
	return FEMUR_OK;
}

enum femur_status femur_stream_await_position(struct femur_stream *stream,
					      struct femur_queue *queue, uint64_t position)
{
	struct femur_fence *fence = NULL;
	enum femur_status status = queue ? femur_queue_fence(queue, position, &fence) : FEMUR_OK;

	if (!status)
		status = femur_stream_await(stream, fence);
	femur_fence_release(fence);
	return status;
}

enum femur_status femur_stream_await_stream(struct femur_stream *stream,
					    struct femur_stream *leader)
{
	struct femur_fence *fence = NULL;
	enum femur_status status =
		stream == leader ? FEMUR_OK : femur_stream_fence(leader, false, &fence);

	if (!status)
		status = femur_stream_await(stream, fence);
	femur_fence_release(fence);
	FEMUR_TELL_CHECKER(record, FEMUR_CHECKED(leader), leader);
	FEMUR_TELL_CHECKER(await, FEMUR_CHECKED(stream), leader);
	return status;
}
