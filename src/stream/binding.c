#include "stream/binding.h"

#include "device/queues.h"

uint64_t femur_stream_stop(struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	stream->ready = false;
	if (!queue)
		return 0;
	pthread_mutex_lock(&queue->lock);

	uint64_t tail = stream->tail;

	pthread_mutex_unlock(&queue->lock);
	return tail;
}

enum femur_status femur_stream_hold(struct femur_stream *stream, struct femur_queue *queue)
{
	enum femur_status status = femur_queue_hold(queue);

	if (!status)
		stream->episode = queue->episode;
	return status;
}

enum femur_status femur_stream_append_wait(struct femur_stream *stream, struct femur_queue *queue,
					   struct femur_fence *fence, uint64_t *out_position)
{
	*out_position = fence && fence->queue == queue ? fence->position : 0;
	if (!fence || *out_position || femur_fence_poll(fence) != FEMUR_NOT_READY)
		return FEMUR_OK;

	enum femur_status status = fence->late ? femur_stream_hold(stream, queue) : FEMUR_OK;

	/* A DMA copy is as good as always followed by the host's wait or another copy. */
	if (!status)
		status = femur_queue_append_wait(queue, fence, fence->late || !fence->queue);
	*out_position = queue->written;
	return status;
}

/*
 * Takes the stream to a queue that the caller acquired. Only this holds two queues' locks at once,
 * and the order's lock, which the caller holds, lets one thread do it at a time.
 */
static enum femur_status move(struct femur_stream *stream, struct femur_queue *to)
{
	struct femur_queue *from = stream->queue;
	struct femur_fence *fence;
	uint64_t position;
	bool was_ready = stream->ready;
	enum femur_status status = femur_queue_fence(from, femur_stream_stop(stream), &fence);

	if (!status)
		status = femur_queue_begin(to, 0);
	if (!status) {
		status = femur_stream_append_wait(stream, to, fence, &position);
		pthread_mutex_lock(&from->lock);
		if (!status) {
			stream->tail = position;
			stream->episode = to->episode;
			stream->queue = to;
		}
		pthread_mutex_unlock(&from->lock);
		femur_queue_end(to);
	}
	stream->ready = was_ready;
	femur_fence_release(fence);
	femur_queue_release(status ? to : from);
	return status;
}

/* Whether the queue waits for the host for other streams only. If not, the stream stays. */
static bool held_by_others(struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	pthread_mutex_lock(&queue->lock);

	bool held = stream->episode != queue->episode && !queue->traits.cooperative &&
		    femur_queue_held(queue) && stream->tail <= queue->held_from;

	if (!held)
		stream->episode = queue->episode;
	pthread_mutex_unlock(&queue->lock);
	return held;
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
	pthread_mutex_lock(&queue->lock);
	stream->queue = queue;
	stream->episode = queue->episode;
	pthread_mutex_unlock(&queue->lock);
	return FEMUR_OK;
}

enum femur_status femur_stream_bind(struct femur_stream *stream)
{
	enum femur_status status = FEMUR_OK;

	while (!status && (!stream->queue || held_by_others(stream))) {
		uint64_t now = femur_queue_new_episode();

		status = take_queue(stream);
		/* The choice holds for the queue as it was then; it may be held by now. */
		if (stream->episode > now)
			stream->episode = 0;
	}
	return status;
}

/* Past the limit on held queues, the stream joins one, so that the others still find a free one. */
enum femur_status femur_stream_bind_to_hold(struct femur_stream *stream)
{
	enum femur_status status = femur_stream_bind(stream);

	if (status || stream->queue->held_until > stream->queue->completed)
		return status;

	struct femur_queue *held = femur_queue_acquire_held(stream->queue);

	return held ? move(stream, held) : FEMUR_OK;
}
