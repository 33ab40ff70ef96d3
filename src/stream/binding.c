#include "stream/binding.h"

struct femur_sync_point femur_stream_stop(struct femur_stream *stream)
{
	struct femur_sync_point tail = { stream->queue, 0 };

	stream->ready = false;
	if (tail.queue) {
		femur_queue_lock(tail.queue);
		tail.position = stream->tail;
		femur_queue_unlock(tail.queue);
	}
	return tail;
}

enum femur_status femur_stream_append_wait(struct femur_queue *queue, struct femur_fence *fence,
					   uint64_t *out_position)
{
	*out_position = fence && fence->point.queue == queue ? fence->point.position : 0;
	if (!fence || *out_position || femur_fence_poll(fence) != FEMUR_NOT_READY)
		return FEMUR_OK;

	const bool blocks = fence->host_dependent;

	if (blocks && !femur_queue_may_block(queue, false))
		return FEMUR_NOT_READY;

	enum femur_status status = blocks ? femur_queue_block(queue) : FEMUR_OK;

	/* A DMA copy is nearly always followed by the host's wait or by another copy. */
	if (!status)
		status = femur_queue_append_wait(queue, fence, blocks || !fence->point.queue);
	*out_position = femur_queue_position(queue);
	return status;
}

/*
 * Binds a stopped stream to a queue that the caller has acquired, behind `fence`, which ends its
 * work so far. Only this holds the locks of two queues that have streams, and the lock of the
 * device's streams lets one thread do so at a time.
 */
static enum femur_status move(struct femur_stream *stream, struct femur_ownership to,
			      struct femur_fence *fence)
{
	struct femur_queue *from = stream->queue;
	const bool other = from && from != to.queue;
	enum femur_status status = FEMUR_OK;
	uint64_t position = from == to.queue ? stream->tail : 0;

	femur_queue_lock(to.queue);
	if (other && fence)
		status = femur_queue_generation(to.queue) != to.generation
				 ? FEMUR_NOT_READY
				 : femur_queue_make_room(to.queue, 0)
					   ?: femur_stream_append_wait(to.queue, fence, &position);
	if (!status) {
		if (other)
			femur_queue_lock(from);
		stream->tail = position;
		stream->generation = to.generation;
		stream->queue = to.queue;
		if (other)
			femur_queue_unlock(from);
	}
	femur_queue_unlock(to.queue);
	if (!status && from)
		femur_queue_release(from);
	return status;
}

static enum femur_status move_to_deferred(struct femur_stream *stream,
					  struct femur_ownership hardware,
					  enum femur_deferral reason, struct femur_fence *fence)
{
	struct femur_ownership to;
	enum femur_status status = femur_deferred_queue_acquire(hardware, reason, &to);

	if (!status && (status = move(stream, to, fence)))
		femur_queue_release(to.queue);
	return status;
}

static enum femur_status choose_queue(struct femur_stream *stream, struct femur_fence *fence)
{
	const struct femur_queue_traits usual = { .priority = stream->priority };
	struct femur_ownership last = { stream->queue, stream->generation }, to;
	uint64_t tail = stream->tail;

	if (last.queue && femur_queue_is_deferred(last.queue)) {
		/* It has got another wait since it told the stream to leave. */
		if (femur_fence_waits_for_host(fence)) {
			femur_queue_lock(last.queue);
			stream->generation = femur_queue_generation(last.queue);
			femur_queue_unlock(last.queue);
			return FEMUR_OK;
		}
		last = femur_deferred_queue_hardware(last.queue, &tail);
	}

	enum femur_status status = femur_queue_acquire(
		stream->device, stream->queue ? femur_queue_traits(stream->queue) : &usual, last,
		tail, &to);

	if (status || !(status = move(stream, to, fence)))
		return status;
	/* The queue is full, or may not be blocked. */
	if (status == FEMUR_NOT_READY)
		status = move_to_deferred(stream, to, FEMUR_DEFER_OVERFLOW, fence);
	femur_queue_release(to.queue);
	return status;
}

/* Without a `reason`, the stream chooses a hardware queue. */
static enum femur_status rebind(struct femur_stream *stream, const enum femur_deferral *reason)
{
	const struct femur_ownership current = { stream->queue, stream->generation };
	const bool was_ready = stream->ready;
	struct femur_fence *fence;
	enum femur_status status = femur_sync_point_fence(femur_stream_stop(stream), &fence);

	if (!status)
		status = reason ? move_to_deferred(stream, current, *reason, fence)
				: choose_queue(stream, fence);
	stream->ready = was_ready;
	femur_fence_release(fence);
	return status;
}

enum femur_status femur_stream_bind(struct femur_stream *stream)
{
	bool owns = false;

	if (stream->queue) {
		femur_queue_lock(stream->queue);
		owns = stream->generation == femur_queue_generation(stream->queue);
		femur_queue_unlock(stream->queue);
	}
	return owns ? FEMUR_OK : rebind(stream, NULL);
}

enum femur_status femur_stream_defer(struct femur_stream *stream, enum femur_deferral reason)
{
	return femur_queue_is_deferred(stream->queue) ? FEMUR_OK : rebind(stream, &reason);
}
