#include "stream/event.h"

#include "stream/timing.h"

FEMUR_DEFINE_HANDLES(femur_events, struct femur_event);

enum femur_status femur_event_create(struct femur_device *device, bool timed, bool waits_asleep,
				     struct femur_event **out_event)
{
	struct femur_event *event = femur_handles_allocate(&femur_events);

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
					    const struct femur_ipc_event_name *name,
					    struct femur_event **out_event)
{
	struct femur_ipc_event *ipc;
	enum femur_status status = femur_ipc_event_open(device, name, &ipc);

	FEMUR_NOTIFY(order_unknown);
	if (status)
		return status;
	status = femur_event_create(device, false, waits_asleep, out_event);
	if (status)
		femur_ipc_event_close(ipc);
	else
		(*out_event)->ipc = ipc;
	return status;
}

void femur_event_set_fence(struct femur_event *event, struct femur_fence *fence)
{
	femur_spin_lock(&event->lock);

	struct femur_fence *old = event->fence;

	atomic_store_explicit(&event->fence, fence, memory_order_release);
	femur_spin_unlock(&event->lock);
	femur_fence_release(old);
}

static struct femur_fence *get_fence(struct femur_event *event)
{
	femur_spin_lock(&event->lock);

	struct femur_fence *fence = femur_fence_retain(event->fence);

	femur_spin_unlock(&event->lock);
	return fence;
}

enum femur_status femur_event_destroy(struct femur_event *event)
{
	if (!femur_handle_revoke(&event->handle))
		return FEMUR_BAD_HANDLE;
	femur_event_set_fence(event, NULL);
	if (event->ipc)
		femur_ipc_event_close(event->ipc);
	femur_handles_free(&femur_events, event);
	return FEMUR_OK;
}

enum femur_status femur_event_finish(struct femur_event *event, bool block)
{
	if (event->ipc && femur_ipc_event_foreign(event->ipc))
		return femur_ipc_event_finish(event->ipc, block);

	struct femur_fence *fence = get_fence(event);
	enum femur_status status =
		block ? femur_fence_wait(fence, event->waits_asleep) : femur_fence_poll(fence);

	femur_fence_release(fence);
	if (!status)
		FEMUR_NOTIFY(stream_await, NULL, event);
	return status;
}

enum femur_status femur_stream_await_event(struct femur_stream *stream, struct femur_event *event)
{
	if (event->ipc && femur_ipc_event_foreign(event->ipc))
		return femur_ipc_event_await(event->ipc, stream);

	struct femur_fence *fence = get_fence(event), *start = NULL, *end;

	if (unlikely(femur_tools.need_times) && femur_fence_poll(fence) == FEMUR_NOT_READY)
		femur_stream_timed_fence(stream, &start);

	enum femur_status status = femur_stream_await(stream, fence);

	if (start && !status && !femur_stream_timed_fence(stream, &end))
		femur_timing_add_barrier(stream, "wait for an event", start, end);
	else
		femur_fence_release(start);
	femur_fence_release(fence);
	FEMUR_NOTIFY(stream_await, FEMUR_TOOL_STREAM(stream), event);
	return status;
}

enum femur_status femur_event_elapsed(struct femur_event *start, struct femur_event *stop,
				      double *out_seconds)
{
	struct femur_fence *first = get_fence(start), *last = get_fence(stop);
	enum femur_status status = FEMUR_OK;
	hsa_amd_profiling_dispatch_time_t began = { 0 }, ended = { 0 };

	if (!start->timed || !stop->timed || !first || !last || start->device != stop->device)
		status = femur_fail(FEMUR_BAD_HANDLE,
				    "a time needs two timed, recorded events of one device");
	if (!status)
		status = femur_fence_poll(first);
	if (!status)
		status = femur_fence_poll(last);
	for (int i = 0; i < 2 && !status; i++)
		FEMUR_NOTIFY(stream_await, NULL, i ? stop : start);
	/* The later one first: ROCr may resample its clocks for it, and then uses that for both. */
	if (!status)
		status = femur_fence_times(last, &ended);
	if (!status)
		status = femur_fence_times(first, &began);
	*out_seconds =
		(double)(int64_t)(ended.end - began.end) / (double)femur_machine.ticks_per_second;
	femur_fence_release(first);
	femur_fence_release(last);
	return status;
}
