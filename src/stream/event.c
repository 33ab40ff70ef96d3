#include "stream/event.h"

#include "trace/checked.h"

FEMUR_DEFINE_HANDLES(femur_events, struct femur_event);

enum femur_status femur_event_create(struct femur_device *device, bool timed, bool waits_asleep,
				     struct femur_event **out_event)
{
	struct femur_event *event = femur_handles_take(&femur_events);

	if (!event)
		return femur_fail(FEMUR_NO_MEMORY, "no room for another event");
	event->device = device;
	event->timed = timed;
	event->waits_asleep = waits_asleep;
	femur_handle_publish(&event->handle);
	*out_event = event;
	return FEMUR_OK;
}

enum femur_status femur_event_create_shared(struct femur_device *device, bool waits_asleep,
					    const struct femur_event_share_name *name,
					    struct femur_event **out_event)
{
	struct femur_event_share *share;
	enum femur_status status = femur_event_share_open(device, name, &share);

	FEMUR_TELL_CHECKER(lose_order);
	if (status)
		return status;
	status = femur_event_create(device, false, waits_asleep, out_event);
	if (status)
		femur_event_share_close(share);
	else
		(*out_event)->share = share;
	return status;
}

/* Takes over the caller's reference. */
static void set_fence(struct femur_event *event, struct femur_fence *fence)
{
	femur_lock(&event->lock);

	struct femur_fence *old = event->fence;

	atomic_store_explicit(&event->fence, fence, memory_order_release);
	femur_unlock(&event->lock);
	femur_fence_release(old);
}

static struct femur_fence *get_fence(struct femur_event *event)
{
	femur_lock(&event->lock);

	struct femur_fence *fence = femur_fence_retain(event->fence);

	femur_unlock(&event->lock);
	return fence;
}

enum femur_status femur_event_destroy(struct femur_event *event)
{
	if (!femur_handle_revoke(&event->handle))
		return FEMUR_BAD_HANDLE;
	set_fence(event, NULL);
	if (event->share)
		femur_event_share_close(event->share);
	femur_handles_give(&femur_events, event);
	return FEMUR_OK;
}

enum femur_status femur_event_record(struct femur_event *event, struct femur_stream *stream)
{
	struct femur_fence *fence;

	if (event->device != stream->device)
		return femur_fail(FEMUR_BAD_HANDLE, "the event is of device %d, the stream of %d",
				  event->device->ordinal, stream->device->ordinal);

	enum femur_status status = event->share
					   ? femur_event_share_record(event->share, stream, &fence)
					   : femur_stream_fence(stream, event->timed, &fence);

	if (status)
		return status;
	FEMUR_TELL_CHECKER(record, FEMUR_CHECKED(stream), event);
	set_fence(event, fence);
	return FEMUR_OK;
}

enum femur_status femur_event_finish(struct femur_event *event, bool block)
{
	if (event->share && femur_event_share_foreign(event->share))
		return femur_event_share_finish(event->share, block);

	struct femur_fence *fence = get_fence(event);
	enum femur_status status =
		block ? femur_fence_wait(fence, event->waits_asleep) : femur_fence_poll(fence);

	femur_fence_release(fence);
	if (!status)
		FEMUR_TELL_CHECKER(await, NULL, event);
	return status;
}

enum femur_status femur_stream_await_event(struct femur_stream *stream, struct femur_event *event)
{
	if (event->share && femur_event_share_foreign(event->share))
		return femur_event_share_await(event->share, stream);

	struct femur_fence *fence = get_fence(event);
	enum femur_status status = femur_stream_await(stream, fence);

	femur_fence_release(fence);
	FEMUR_TELL_CHECKER(await, FEMUR_CHECKED(stream), event);
	return status;
}

enum femur_status femur_event_elapsed(struct femur_event *start, struct femur_event *stop,
				      double *out_seconds)
{
	struct femur_fence *first = get_fence(start), *last = get_fence(stop);
	enum femur_status status = FEMUR_OK;
	uint64_t began = 0, ended = 0;

	if (!start->timed || !stop->timed || !first || !last || start->device != stop->device)
		status = femur_fail(FEMUR_BAD_HANDLE,
				    "a time needs two timed, recorded events of one device");
	if (!status)
		status = femur_fence_poll(first);
	if (!status)
		status = femur_fence_poll(last);
	for (int i = 0; i < 2 && !status; i++)
		FEMUR_TELL_CHECKER(await, NULL, i ? stop : start);
	/* The later one first: ROCr may resample its clocks for it, and then uses that for both. */
	if (!status)
		status = femur_fence_time(last, &ended);
	if (!status)
		status = femur_fence_time(first, &began);
	*out_seconds = (double)(int64_t)(ended - began) / (double)femur_machine.ticks_per_second;
	femur_fence_release(first);
	femur_fence_release(last);
	return status;
}
