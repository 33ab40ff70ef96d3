#include "launch/record.h"

#include "launch/value.h"
#include "stream/timing.h"

static enum femur_status record_for_ipc(struct femur_ipc_event *ipc, struct femur_stream *stream,
					struct femur_fence **out_fence)
{
	struct femur_value write = { .action = FEMUR_VALUE_WRITE, .wide = true };
	enum femur_status status =
		femur_ipc_event_begin_record(ipc, &write.value, &write.address)
			?: femur_stream_values(stream, &(struct femur_values){ &write, 1 });

	return femur_ipc_event_end_record(ipc, write.value, status, stream, out_fence);
}

enum femur_status femur_event_record(struct femur_event *event, struct femur_stream *stream)
{
	struct femur_fence *fence;

	if (event->device != stream->device)
		return femur_fail(FEMUR_BAD_HANDLE, "the event is of device %d, the stream of %d",
				  event->device->ordinal, stream->device->ordinal);

	const bool reported = unlikely(femur_tools.need_times) && !event->ipc;
	enum femur_status status = event->ipc ? record_for_ipc(event->ipc, stream, &fence)
				   : event->timed || reported
					   ? femur_stream_timed_fence(stream, &fence)
					   : femur_stream_fence(stream, &fence);

	if (status)
		return status;
	if (reported)
		femur_timing_add_barrier(stream, "record an event", NULL,
					 femur_fence_retain(fence));
	FEMUR_NOTIFY(stream_record, FEMUR_TOOL_STREAM(stream), event);
	femur_event_set_fence(event, fence);
	return FEMUR_OK;
}
