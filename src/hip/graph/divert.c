/* What becomes of other calls while a stream captures: a node, an error, or the usual thing. */
#include "hip/graph/node.h"

static HIP_THREAD_LOCAL enum femur_capture_mode thread_mode;

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *mode)
{
	const enum femur_capture_mode old = thread_mode;

	if (!mode || !hip_is_capture_mode(*mode))
		return REPORT(hipErrorInvalidValue);
	thread_mode = (int)*mode;
	*mode = (int)old;
	return REPORT(hipSuccess);
}

/* Asks the core, if there is any recording to ask about. */
#define CHECK(status) (hip_anything_captures() ? LOCKED(hip_translate(status)) : hipSuccess)

hipError_t hip_check_unsafe_call(void)
{
	return CHECK(femur_capture_allow_unsafe(thread_mode));
}

hipError_t hip_check_direct_work(struct femur_stream *stream)
{
	if (!stream->capture && stream->kind != FEMUR_STREAM_NULL)
		return hipSuccess;
	return CHECK(femur_capture_allow_direct_work(stream));
}

hipError_t hip_check_stream_wait(struct femur_stream *stream)
{
	return CHECK(stream ? femur_capture_allow_stream_wait(stream, thread_mode)
			    : femur_capture_allow_device_wait(hip_device()));
}

hipError_t hip_check_event_wait(struct femur_event *event)
{
	return CHECK(femur_capture_allow_event_wait(event));
}

bool hip_diverted_slowly(const struct femur_stream *stream)
{
	if (stream->kind != FEMUR_STREAM_NULL)
		return stream->capture;
	return CHECK(femur_capture_allow_null_stream(stream->device, false));
}

hipError_t hip_capture_work(struct femur_stream *stream, struct femur_work *work)
{
	hipError_t error = work ? hipSuccess : hipErrorOutOfMemory;

	femur_graphs_lock();
	if (!error && stream->kind == FEMUR_STREAM_NULL)
		error = hip_check_direct_work(stream);
	if (!error)
		error = hip_translate(femur_capture_add(stream, work));
	femur_work_release(work);
	return hip_unlock_graphs(error);
}

hipError_t hip_submit_slowly(struct femur_stream *stream, const struct femur_operation *operation,
			     const struct hip_origin *origin)
{
	const bool blocks = (operation->kind == FEMUR_OPERATION_COPY ||
			     operation->kind == FEMUR_OPERATION_FILL) &&
			    operation->completion != FEMUR_ASYNCHRONOUS;
	struct femur_work *work;
	hipError_t error;

	if (stream->capture && !blocks) {
		error = hip_keep(operation, origin, &work);
		return error ? error : hip_capture_work(stream, work);
	}
	error = hip_check_direct_work(stream);
	return error ? error : hip_translate(femur_stream_run(stream, operation));
}

static hipError_t submit_event(struct femur_stream *stream, struct femur_event *event,
			       enum femur_work_kind kind, bool external)
{
	const bool records = kind == FEMUR_WORK_RECORD;
	enum femur_status status = FEMUR_NOT_READY;

	if (external && stream->capture)
		return hip_capture_work(stream, hip_event_work(kind, event));
	if (hip_anything_captures()) {
		femur_graphs_lock();
		status = records ? femur_capture_record(stream, event)
				 : femur_capture_await(stream, event);
		femur_graphs_unlock();
	}
	if (status == FEMUR_NOT_READY)
		status = records ? femur_event_record(event, stream)
				 : femur_stream_await_event(stream, event);
	return hip_translate(status);
}

hipError_t hip_submit_record(struct femur_stream *stream, struct femur_event *event, bool external)
{
	return submit_event(stream, event, FEMUR_WORK_RECORD, external);
}

hipError_t hip_submit_await(struct femur_stream *stream, struct femur_event *event, bool external)
{
	return submit_event(stream, event, FEMUR_WORK_AWAIT, external);
}

void hip_forget_stream(struct femur_stream *stream)
{
	if (stream->capture)
		LOCKED((femur_capture_forget_stream(stream), hipSuccess));
}

void hip_forget_event(struct femur_event *event)
{
	if (hip_anything_captures())
		LOCKED((femur_capture_forget_event(event), hipSuccess));
}

void hip_forget_device(struct femur_device *device)
{
	LOCKED((femur_capture_forget_device(device), hipSuccess));
	femur_blocks_reset(device);
}
