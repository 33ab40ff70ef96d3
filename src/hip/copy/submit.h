/* The way from an entry point of a copy or a fill to its stream, or into that stream's capture. */
#ifndef FEMUR_HIP_COPY_SUBMIT_H
#define FEMUR_HIP_COPY_SUBMIT_H

#include "hip/copy/describe.h"
#include "hip/graph/capture.h"

/* Where an entry point puts its work, and how long it waits. */
struct hip_route {
	hipStream_t stream;
	enum femur_completion completion;
};

#define BLOCKING ((struct hip_route){ NULL, FEMUR_HOST_SYNCHRONOUS })
#define BLOCKING_SPT ((struct hip_route){ hipStreamPerThread, FEMUR_HOST_SYNCHRONOUS })
#define ASYNC(stream) ((struct hip_route){ stream, FEMUR_ASYNCHRONOUS })

static inline hipError_t hip_open_route(struct hip_route route, struct femur_stream **out_stream)
{
	*out_stream = hip_stream(route.stream);
	return *out_stream ? hipSuccess : hipErrorContextIsDestroyed;
}

hipError_t hip_copy_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			   struct hip_route route);
hipError_t hip_copy_box(const struct hip_box *box, struct hip_route route);

#endif
