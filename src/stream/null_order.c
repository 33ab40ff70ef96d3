#include "stream/null_order.h"

#include "stream/binding.h"

void femur_null_order_leave(struct femur_stream *stream)
{
	if (!stream->active_link.le_prev)
		return;

	struct femur_stream_state *state = stream->device->stream;
	const struct femur_sync_point tail = femur_stream_stop(stream);
	struct femur_queue_attachments *entry = femur_queue_attachments(tail.queue);

	if (!femur_sync_point_passed(tail)) {
		if (!entry->listed_position) {
			entry->next_listed = state->unjoined;
			state->unjoined = tail.queue;
		}
		entry->listed_position = MAX(entry->listed_position, tail.position);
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
	struct femur_queue *queue = stream->queue;
	struct femur_fence *fence = NULL;
	uint64_t position = point.position;

	if (femur_sync_point_passed(point))
		return FEMUR_OK;

	enum femur_status status =
		point.queue == queue ? FEMUR_OK : femur_sync_point_fence(point, &fence);

	if (status || (point.queue != queue && !fence))
		return status;
	femur_queue_lock(queue);

	const bool owns = stream->generation == femur_queue_generation(queue);

	if (fence)
		status = !owns ? FEMUR_NOT_READY : femur_queue_make_room(queue, 0) ?: femur_stream_append_wait(queue, fence, &position);
	if (!status)
		stream->tail = MAX(stream->tail, position);
	femur_queue_unlock(queue);
	if (status == FEMUR_NOT_READY && owns)
		status = femur_stream_defer(stream, fence->host_dependent ? FEMUR_DEFER_HOST_WAIT
									  : FEMUR_DEFER_OVERFLOW)
				 ?: FEMUR_NOT_READY;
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
			struct femur_queue_attachments *entry = femur_queue_attachments(queue);

			status = follow(stream,
					(struct femur_sync_point){ queue, entry->listed_position });
			if (status)
				break;
			entry->listed_position = 0;
			state->unjoined = entry->next_listed;
		}
	}
	return status;
}

/* The host can wait for each queue itself, which needs no packet that waits for another queue. */
bool femur_null_order_tails(struct femur_stream_state *state, femur_sync_points *points)
{
	empty_the_list(state);
	for (struct femur_queue **link = &state->unjoined; *link;) {
		struct femur_queue_attachments *entry = femur_queue_attachments(*link);
		const struct femur_sync_point point = { *link, entry->listed_position };

		if (femur_sync_point_passed(point)) {
			entry->listed_position = 0;
			*link = entry->next_listed;
		} else if (FEMUR_PUSH(*points, point)) {
			link = &entry->next_listed;
		} else {
			return false;
		}
	}
	return femur_sync_points_add(points, (struct femur_sync_point){ state->null_stream.queue,
									state->null_stream.tail });
}
