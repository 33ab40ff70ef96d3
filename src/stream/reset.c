#include "stream/reset.h"

#include "device/spots.h"
#include "memory/memory.h"
#include "memory/share.h"
#include "stream/event.h"
#include "stream/pool.h"

enum femur_status femur_device_reset(struct femur_device *device)
{
	enum femur_status status = femur_device_wait(device);
	struct femur_stream *stream = NULL;
	struct femur_event *event = NULL;

	if (status)
		return status;
	while ((stream = femur_handles_next(&femur_streams, stream))) {
		if (stream->device == device)
			femur_stream_destroy(stream);
	}
	while ((event = femur_handles_next(&femur_events, event))) {
		if (event->device == device)
			femur_event_destroy(event);
	}
	femur_pools_reset(device);
	femur_imports_reset(device);
	return femur_memory_reset(device);
}
