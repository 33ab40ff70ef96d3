#include "stream/null_order.h"

#include "stream/binding.h"

void femur_null_order_leave(struct femur_stream *stream)
{
	if (!stream->active_link.le_prev)
		return;

	struct femur_stream_state *state = stream->device->stream;
	const struct femur_sync_point tail = femur_stream_stop(stream);
	struct femur_sync_list_entry *entry = femur_queue_list_entry(tail.queue);

	if (!femur_sync_point_passed(tail)) {
		if (!entry->position) {
			entry->next = state->unjoined;
			state->unjoined = tail.queue;
		}
		entry->position = MAX(entry->position, tail.position);
	}
	LIST_REMOVE(stream, active_link);
	stream->active_link.le_prev = NULL;
}

static void empty_the_list(struct femur_stream_state *state)
{
	while (!LIST_EMPTY(&state->active))
		femur_null_order_leave(LIST_FIRST(&state->active));
}

/* Makes the stream wait for a point in any queue of its device. */
static enum femur_status follow(struct femur_stream *stream, struct femur_sync_point point)
{
	struct femur_fence *fence = NULL;
	enum femur_status status = FEMUR_OK;
	uint64_t position;

	if (femur_sync_point_passed(point))
		return FEMUR_OK;
	if (point.queue != stream->queue)
		status = femur_sync_point_fence(point, false, &fence);
	if (!status)
		status = femur_queue_try_begin(stream->queue);
	if (!status && femur_fence_waits_for_host(fence) &&
	    !femur_queue_may_block(stream->queue, false)) {
		femur_queue_unlock(stream->queue);
		status = femur_stream_defer(stream) ?: femur_queue_try_begin(stream->queue);
	}
	if (!status) {
		status = femur_stream_append_wait(stream, stream->queue, fence, &position);
		if (point.queue == stream->queue)
			position = point.position;
		if (!status)
			stream->tail = MAX(stream->tail, position);
		femur_queue_unlock(stream->queue);
	}
	femur_fence_release(fence);
	return status;
}

enum femur_status femur_null_order_join(struct femur_stream *stream)
{
	struct femur_stream_state *state = stream->device->stream;
	enum femur_status status = FEMUR_OK;

	if (stream->kind == FEMUR_STREAM_BLOCKING) {
		if (!(status = follow(stream, femur_stream_stop(&state->null_stream))))
			LIST_INSERT_HEAD(&state->active, stream, active_link);
	} else if (stream->kind == FEMUR_STREAM_NULL) {
		empty_the_list(state);
		for (struct femur_queue *queue; (queue = state->unjoined);) {
			struct femur_sync_list_entry *entry = femur_queue_list_entry(queue);

			status =
				follow(stream, (struct femur_sync_point){ queue, entry->position });
			if (status)
				break;
			entry->position = 0;
			state->unjoined = entry->next;
		}
	}
	return status;
}

/* The host can wait for each queue itself, which needs no packet that waits for another queue. */
bool femur_null_order_tails(struct femur_stream_state *state, femur_sync_points *points)
{
	empty_the_list(state);
	for (struct femur_queue **link = &state->unjoined; *link;) {
		struct femur_sync_list_entry *entry = femur_queue_list_entry(*link);
		const struct femur_sync_point point = { *link, entry->position };

		if (femur_sync_point_passed(point)) {
			entry->position = 0;
			*link = entry->next;
		} else if (FEMUR_PUSH(*points, point)) {
			link = &entry->next;
		} else {
			return false;
		}
	}
	return femur_sync_points_add(points, (struct femur_sync_point){ state->null_stream.queue,
									state->null_stream.tail });
}
