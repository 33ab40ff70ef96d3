/* The way from an entry point of a copy or a fill to its stream, or into that stream's capture. */
#ifndef FEMUR_HIP_COPY_SUBMIT_H
#define FEMUR_HIP_COPY_SUBMIT_H

#include "hip/copy/describe.h"
#include "hip/graph/capture.h"

/* Where an entry point puts its work, and how long it waits. */
struct hip_route {
	hipStream_t stream;
	enum femur_completion completion;
	/* Of a blocking peer copy, which keeps order with their null streams instead of waiting. */
	struct femur_device *peers[2];
};

#define ROUTE(handle, waiting) ((struct hip_route){ .stream = (handle), .completion = (waiting) })
#define BLOCKING ROUTE(NULL, FEMUR_HOST_SYNCHRONOUS)
#define BLOCKING_SPT ROUTE(hipStreamPerThread, FEMUR_HOST_SYNCHRONOUS)
#define ASYNC(stream) ROUTE(stream, FEMUR_ASYNCHRONOUS)

static inline hipError_t hip_open_route(struct hip_route route, struct femur_stream **out_stream)
{
	*out_stream = hip_stream(route.stream);
	return *out_stream ? hipSuccess : hipErrorContextIsDestroyed;
}

/* Checks the devices of a peer copy, and adds them to a blocking route. */
hipError_t hip_route_between(int to_device, int from_device, struct hip_route *route);
hipError_t hip_submit_copy(const struct hip_route *route, struct femur_stream *stream,
			   const struct femur_operation *operation,
			   const struct hip_origin *origin);

hipError_t hip_copy_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			   struct hip_route route);
hipError_t hip_copy_box(const struct hip_box *box, struct hip_route route);

#endif
