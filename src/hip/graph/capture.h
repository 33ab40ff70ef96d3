/* What the other entry points ask of stream capture. While nothing captures, it costs one load. */
#ifndef FEMUR_HIP_GRAPH_CAPTURE_H
#define FEMUR_HIP_GRAPH_CAPTURE_H

#include "graph/lock.h"
#include "hip/entry.h"
#include "stream/event.h"
#include "stream/operation.h"

/* How the program put an operation, where a node's getters could not work that out again. */
struct hip_origin {
	const void *function; /* Of a launch: the stub's address, or the hipFunction_t. */
	const hipMemcpy3DParms *copy;
	bool cooperative;
};

static inline bool hip_anything_captures(void)
{
	return unlikely(atomic_load_explicit(&femur_recording_count, memory_order_relaxed));
}

/* For the inline functions below. */
bool hip_diverted_slowly(const struct femur_stream *stream);
hipError_t hip_submit_slowly(struct femur_stream *stream, const struct femur_operation *operation,
			     const struct hip_origin *origin);

/* The stream's work goes into a graph, or is an error because of a capture. */
static inline bool hip_diverted(const struct femur_stream *stream)
{
	return hip_anything_captures() && hip_diverted_slowly(stream);
}

/* Runs the operation or captures it. `origin` may be NULL. */
static inline hipError_t hip_submit(struct femur_stream *stream,
				    const struct femur_operation *operation,
				    const struct hip_origin *origin)
{
	if (hip_anything_captures())
		return hip_submit_slowly(stream, operation, origin);
	return hip_translate(femur_stream_run(stream, operation));
}

/* Record and wait, captured or not. `external` is the flag of that name. */
hipError_t hip_submit_record(struct femur_stream *stream, struct femur_event *event, bool external);
hipError_t hip_submit_await(struct femur_stream *stream, struct femur_event *event, bool external);

/* hipMallocAsync and hipFreeAsync on a stream that is diverted. `peers` is a mask of devices. */
hipError_t hip_capture_allocate(struct femur_stream *stream, struct femur_device *device,
				uint64_t peers, size_t size, void **out_pointer);
hipError_t hip_capture_free(struct femur_stream *stream, void *pointer);

/* The program frees memory of FEMUR_OWNER_GRAPH: in the stream's order, or with none, at once. */
hipError_t hip_free_graph_memory(void *pointer, struct femur_stream *stream);

/* Each gives hipSuccess, or the error for doing that now, having spoilt the capture. */

/* A call that a capture could not replay, such as hipMalloc. */
hipError_t hip_check_unsafe_call(void);
/* Giving the stream work that no graph can hold. */
hipError_t hip_check_direct_work(struct femur_stream *stream);
/* Waiting for, or only polling, the stream; with none, the current device. */
hipError_t hip_check_stream_wait(struct femur_stream *stream);
hipError_t hip_check_event_wait(struct femur_event *event);

/* The stream or event is about to be destroyed, or the device to be reset. */
void hip_forget_stream(struct femur_stream *stream);
void hip_forget_event(struct femur_event *event);
void hip_forget_device(struct femur_device *device);

#endif
