#include "stream/binding.h"

#include "device/backlog.h"

uint64_t femur_stream_stop(struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	stream->ready = false;
	if (!queue)
		return 0;
	femur_lock(&queue->lock);

	uint64_t tail = stream->tail;

	femur_unlock(&queue->lock);
	return tail;
}

static enum femur_status hold(struct femur_stream *stream, struct femur_queue *queue)
{
	enum femur_status status = femur_queue_hold(queue);

	if (!status)
		stream->episode = queue->episode;
	return status;
}

enum femur_status femur_stream_hold(struct femur_stream *stream, struct femur_queue *queue)
{
	return femur_queue_may_hold(queue) ? hold(stream, queue) : FEMUR_NOT_READY;
}

enum femur_status femur_stream_append_gate(struct femur_stream *stream, struct femur_queue *queue,
					   struct femur_fence *gate, struct femur_fence **out_due)
{
	enum femur_status status = femur_queue_cover(queue, stream->tail, out_due);

	if (!status)
		status = hold(stream, queue);
	if (!status)
		status = femur_queue_append_wait(queue, gate, true);
	if (!status)
		stream->tail = queue->written;
	return status;
}

enum femur_status femur_stream_append_wait(struct femur_stream *stream, struct femur_queue *queue,
					   struct femur_fence *fence, uint64_t *out_position)
{
	*out_position = fence && fence->queue == queue ? fence->position : 0;
	if (!fence || *out_position || femur_fence_poll(fence) != FEMUR_NOT_READY)
		return FEMUR_OK;

	const bool late = fence->late;
	enum femur_status status = late ? femur_stream_hold(stream, queue) : FEMUR_OK;

	/* A DMA copy is as good as always followed by the host's wait or another copy. */
	if (!status)
		status = femur_queue_append_wait(queue, fence, late || !fence->queue);
	*out_position = queue->written;
	return status;
}

/*
 * Takes the stream to a queue that the caller acquired. Only this holds the locks of two queues
 * that have streams, and the order's lock, which the caller holds, lets one thread do it at a time.
 */
static enum femur_status move(struct femur_stream *stream, struct femur_queue *to)
{
	struct femur_queue *from = stream->queue;
	struct femur_fence *fence;
	uint64_t position;
	bool was_ready = stream->ready;
	enum femur_status status = femur_queue_try_fence(from, femur_stream_stop(stream), &fence);

	if (!status)
		status = femur_queue_try_begin(to);
	if (!status) {
		status = femur_stream_append_wait(stream, to, fence, &position);
		femur_lock(&from->lock);
		if (!status) {
			stream->tail = position;
			stream->episode = to->episode;
			stream->queue = to;
		}
		femur_unlock(&from->lock);
		femur_queue_end(to);
	}
	stream->ready = was_ready;
	femur_fence_release(fence);
	femur_queue_release(status ? to : from);
	return status;
}

/*
 * Whether the queue waits for the host for other streams only, or is a backlog whose wait is over.
 * If not, the stream stays.
 */
static bool should_leave(struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	femur_lock(&queue->lock);

	bool leaves =
		stream->episode != queue->episode && !queue->traits.cooperative &&
		(queue->backlog ? !queue->held_until
				: femur_queue_held(queue) && stream->tail <= queue->held_from);

	if (!leaves)
		stream->episode = queue->episode;
	femur_unlock(&queue->lock);
	return leaves;
}

static enum femur_status take_queue(struct femur_stream *stream)
{
	const struct femur_queue_traits usual = { .priority = stream->priority };
	struct femur_queue *queue = stream->queue;
	enum femur_status status =
		femur_queue_acquire(stream->device, queue ? &queue->traits : &usual, &queue);

	if (status)
		return status;
	if (stream->queue && stream->queue != queue)
		return move(stream, queue);
	if (stream->queue)
		femur_queue_release(queue);
	femur_lock(&queue->lock);
	stream->queue = queue;
	stream->episode = queue->episode;
	femur_unlock(&queue->lock);
	return FEMUR_OK;
}

enum femur_status femur_stream_bind(struct femur_stream *stream)
{
	enum femur_status status = FEMUR_OK;

	while (!status && (!stream->queue || should_leave(stream))) {
		uint64_t now = femur_queue_new_episode();

		status = take_queue(stream);
		/* The choice holds for the queue as it was then; it may be held by now. */
		if (stream->episode > now)
			stream->episode = 0;
	}
	return status;
}

enum femur_status femur_stream_bind_backlog(struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	if (queue->backlog)
		return FEMUR_OK;

	enum femur_status status = femur_backlog_acquire(stream->device, &queue->traits, &queue);

	return status ? status : move(stream, queue);
}
