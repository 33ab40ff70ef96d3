#include "runtime/reset.h"

#include "copy/staging.h"
#include "graph/capture.h"
#include "hostcall/heap.h"
#include "image/mipmap.h"
#include "image/texture.h"
#include "memory/memory.h"
#include "memory/pin.h"
#include "memory/share.h"
#include "mempool/pool.h"
#include "queue/wait.h"
#include "runtime/registry.h"

enum femur_status femur_device_reset(struct femur_device *device)
{
	struct femur_stream *stream = NULL;
	struct femur_event *event = NULL;

	femur_capture_forget_device(device);

	enum femur_status status = femur_device_finish(device, true);

	femur_textures_reset(device);
	femur_mipmaps_reset(device);
	femur_arrays_reset(device);
	status = status ?: femur_registry_reset(device);
	if (status)
		return status;
	femur_kernel_heap_destroy(device);
	femur_device_reset_limits(device);
	femur_graph_allocations_reset(device);
	while ((stream = femur_handles_next(&femur_streams, stream))) {
		if (stream->device == device)
			femur_stream_destroy(stream);
	}
	while ((event = femur_handles_next(&femur_events, event))) {
		if (event->device == device)
			femur_event_destroy(event);
	}
	femur_staging_trim(device);
	femur_pools_reset(device);
	femur_imports_reset(device);
	femur_pins_reset(device);
	return femur_memory_reset(device);
}
