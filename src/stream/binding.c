#include "stream/binding.h"

#include "queue/deferred.h"
#include "queue/set.h"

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

enum femur_status femur_stream_block_queue(struct femur_stream *stream, struct femur_queue *queue,
					   bool by_kernel)
{
	enum femur_status status = femur_queue_may_block(queue, by_kernel)
					   ? femur_queue_block(queue)
					   : FEMUR_NOT_READY;

	if (!status)
		stream->generation = femur_queue_generation(queue);
	return status;
}

enum femur_status femur_stream_append_wait(struct femur_stream *stream, struct femur_queue *queue,
					   struct femur_fence *fence, uint64_t *out_position)
{
	*out_position = fence && fence->point.queue == queue ? fence->point.position : 0;
	if (!fence || *out_position || femur_fence_poll(fence) != FEMUR_NOT_READY)
		return FEMUR_OK;

	const bool blocks = fence->host_dependent;
	enum femur_status status =
		blocks ? femur_stream_block_queue(stream, queue, false) : FEMUR_OK;

	/* A DMA copy is nearly always followed by the host's wait or by another copy. */
	if (!status)
		status = femur_queue_append_wait(queue, fence, blocks || !fence->point.queue);
	*out_position = femur_queue_position(queue);
	return status;
}

/*
 * Takes the stream to a queue that the caller has acquired. Only this holds the locks of two queues
 * that have streams, and the lock of the device's streams lets one thread do so at a time.
 */
static enum femur_status move(struct femur_stream *stream, struct femur_queue *to)
{
	struct femur_queue *from = stream->queue;
	const bool was_ready = stream->ready;
	struct femur_fence *fence;
	uint64_t position;
	enum femur_status status = femur_sync_point_fence(femur_stream_stop(stream), false, &fence)
					   ?: femur_queue_try_begin(to);

	if (!status) {
		status = femur_stream_append_wait(stream, to, fence, &position);
		femur_queue_lock(from);
		if (!status) {
			stream->tail = position;
			stream->generation = femur_queue_generation(to);
			stream->queue = to;
		}
		femur_queue_unlock(from);
		femur_queue_unlock(to);
	}
	stream->ready = was_ready;
	femur_fence_release(fence);
	femur_queue_release(status ? to : from);
	return status;
}

static bool should_leave(struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	femur_queue_lock(queue);

	const bool leaves = stream->generation != femur_queue_generation(queue) &&
			    femur_queue_should_leave(queue, stream->tail);

	if (!leaves)
		stream->generation = femur_queue_generation(queue);
	femur_queue_unlock(queue);
	return leaves;
}

static enum femur_status take_queue(struct femur_stream *stream)
{
	const struct femur_queue_traits usual = { .priority = stream->priority };
	struct femur_queue *queue = stream->queue;
	enum femur_status status = femur_queue_acquire(
		stream->device, queue ? femur_queue_traits(queue) : &usual, &queue);

	if (status)
		return status;
	if (stream->queue && stream->queue != queue)
		return move(stream, queue);
	if (stream->queue)
		femur_queue_release(queue);
	femur_queue_lock(queue);
	stream->queue = queue;
	stream->generation = femur_queue_generation(queue);
	femur_queue_unlock(queue);
	return FEMUR_OK;
}

enum femur_status femur_stream_bind(struct femur_stream *stream)
{
	enum femur_status status = FEMUR_OK;

	while (!status && (!stream->queue || should_leave(stream))) {
		uint64_t now = femur_new_generation();

		status = take_queue(stream);
		/* Another stream may have blocked the queue since it was chosen. */
		if (stream->generation > now)
			stream->generation = 0;
	}
	return status;
}

enum femur_status femur_stream_defer(struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	return femur_deferred_queue_acquire(stream->device, femur_queue_traits(queue), &queue)
		       ?: move(stream, queue);
}
