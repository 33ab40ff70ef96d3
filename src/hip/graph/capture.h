/* What the other entry points ask of stream capture. While nothing captures, it costs one load. */
#ifndef FEMUR_HIP_GRAPH_CAPTURE_H
#define FEMUR_HIP_GRAPH_CAPTURE_H

#include "hip/entry.h"
#include "stream/event.h"
#include "stream/operation.h"

/* How the program put an operation, where a node's getters could not work that out again. */
struct hip_origin {
	const void *function; /* Of a launch: the stub's address, or the hipFunction_t. */
	const hipMemcpy3DParms *copy;
	bool cooperative;
};

/* The stream's work goes into a graph, or is an error because of a capture. */
static inline bool hip_diverted(const struct femur_stream *stream)
{
	return stream->capture;
}

/* Runs the operation or captures it. `origin` may be NULL. */
static inline hipError_t hip_submit(struct femur_stream *stream,
				    const struct femur_operation *operation,
				    const struct hip_origin *origin)
{
	(void)origin;
	return hip_translate(femur_stream_run(stream, operation));
}

/* Record and wait, captured or not. `external` is the flag of that name. */
static inline hipError_t hip_submit_record(struct femur_stream *stream, struct femur_event *event,
					   bool external)
{
	(void)external;
	return hip_translate(femur_event_record(event, stream));
}

static inline hipError_t hip_submit_await(struct femur_stream *stream, struct femur_event *event,
					  bool external)
{
	(void)external;
	return hip_translate(femur_stream_await_event(stream, event));
}

/* hipMallocAsync and hipFreeAsync on a stream that is diverted. */
static inline hipError_t hip_capture_allocate(struct femur_stream *stream, size_t size,
					      void **out_pointer)
{
	(void)stream, (void)size, (void)out_pointer;
	return hipErrorNotSupported;
}

static inline hipError_t hip_capture_free(struct femur_stream *stream, void *pointer)
{
	(void)stream, (void)pointer;
	return hipErrorNotSupported;
}

/* The program frees memory of FEMUR_OWNER_GRAPH: in the stream's order, or with none, at once. */
static inline hipError_t hip_free_graph_memory(void *pointer, struct femur_stream *stream)
{
	(void)pointer, (void)stream;
	return hipErrorNotSupported;
}

/* Each gives hipSuccess, or the error for doing that now, having spoilt the capture. */

/* A call that a capture could not replay, such as hipMalloc. */
static inline hipError_t hip_check_unsafe_call(void)
{
	return hipSuccess;
}

/* A copy or fill that names no stream, such as hipMemcpy. */
static inline hipError_t hip_check_blocking_copy(void)
{
	return hipSuccess;
}

/* Waiting for, or only polling, the stream; with none, the current device. */
static inline hipError_t hip_check_stream_wait(struct femur_stream *stream, bool block)
{
	(void)stream, (void)block;
	return hipSuccess;
}

static inline hipError_t hip_check_event_wait(struct femur_event *event)
{
	(void)event;
	return hipSuccess;
}

/* The stream or event is about to be destroyed. */
static inline void hip_forget_stream(struct femur_stream *stream)
{
	(void)stream;
}

static inline void hip_forget_event(struct femur_event *event)
{
	(void)event;
}

/* The device is about to be reset. */
static inline void hip_forget_device(struct femur_device *device)
{
	(void)device;
}

#endif
