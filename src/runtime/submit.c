#include "runtime/submit.h"

#include "launch/record.h"
#include "mempool/pool.h"
#include "queue/wait.h"

enum femur_status femur_capture_work(struct femur_stream *stream, struct femur_node_work *work)
{
	enum femur_status status = work ? FEMUR_OK : FEMUR_NO_MEMORY;

	femur_graphs_lock();
	if (!status && stream->kind == FEMUR_STREAM_NULL)
		status = femur_capture_allow_direct_work(stream);
	if (!status)
		status = femur_capture_add(stream, work);
	femur_node_work_release(work);
	femur_graphs_unlock();
	return status;
}

static unsigned serialize_setting(enum femur_operation_kind kind)
{
	if (kind == FEMUR_OPERATION_COPY || kind == FEMUR_OPERATION_FILL)
		return femur_settings.serialize_copies;
	return kind == FEMUR_OPERATION_LAUNCH ? femur_settings.serialize_kernels : 0;
}

enum femur_status femur_submit_slowly(struct femur_stream *stream,
				      const struct femur_operation *operation)
{
	struct femur_node_work *work;

	if (stream->capture && operation->completion == FEMUR_ASYNCHRONOUS)
		return femur_node_work_from_operation(operation, &work)
			       ?: femur_capture_work(stream, work);
	return femur_capture_allow_direct_work(stream)
		       ?: FEMUR_SERIALIZED(stream, serialize_setting(operation->kind),
					   femur_operation_run(stream, operation));
}

enum femur_status femur_submit_event(struct femur_stream *stream, struct femur_event *event,
				     enum femur_node_kind kind, bool external)
{
	const bool records = kind == FEMUR_NODE_RECORD;
	enum femur_status status = FEMUR_NOT_READY;

	if (external && stream->capture)
		return femur_capture_work(stream, femur_node_work_from_event(kind, event));
	if (femur_any_capture()) {
		femur_graphs_lock();
		status = records ? femur_capture_record(stream, event)
				 : femur_capture_await(stream, event);
		femur_graphs_unlock();
	}
	if (status != FEMUR_NOT_READY)
		return status;
	return records ? femur_event_record(event, stream)
		       : femur_stream_await_event(stream, event);
}

enum femur_status femur_synchronize_stream(struct femur_stream *stream, bool block)
{
	const struct femur_device *device = stream->device;

	return femur_capture_allow_stream_wait(stream)
		       ?: femur_pools_after(device, femur_stream_finish(stream, block), block);
}

enum femur_status femur_synchronize_event(struct femur_event *event, bool block)
{
	const struct femur_device *device = event->device;

	return femur_capture_allow_event_wait(event)
		       ?: femur_pools_after(device, femur_event_finish(event, block), block);
}

enum femur_status femur_synchronize_device(struct femur_device *device)
{
	return femur_capture_allow_device_wait(device)
		       ?: femur_pools_after(device, femur_device_finish(device, true), true);
}

enum femur_status femur_destroy_event(struct femur_event *event)
{
	if (femur_any_capture())
		femur_capture_forget_event(event);
	return femur_event_destroy(event);
}
