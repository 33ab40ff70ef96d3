/* Submits a copy or a fill to its stream, or to that stream's capture. */
#ifndef FEMUR_HIP_COPY_SUBMIT_H
#define FEMUR_HIP_COPY_SUBMIT_H

#include "hip/copy/describe.h"

/* Where an entry point puts its work, and how long it waits. */
struct hip_copy_mode {
	hipStream_t stream;
	enum femur_completion completion;
	/*
	 * The two devices of a blocking peer copy. It is ordered with their null streams, and the
	 * host does not wait.
	 */
	struct femur_device *peers[2];
};

#define COPY_MODE(handle, waiting) \
	((struct hip_copy_mode){ .stream = (handle), .completion = (waiting) })
#define BLOCKING COPY_MODE(NULL, FEMUR_HOST_SYNCHRONOUS)
#define BLOCKING_SPT COPY_MODE(hipStreamPerThread, FEMUR_HOST_SYNCHRONOUS)
#define ASYNC(stream) COPY_MODE(stream, FEMUR_ASYNCHRONOUS)

static inline hipError_t hip_mode_stream(struct hip_copy_mode mode,
					 struct femur_stream **out_stream)
{
	*out_stream = hip_stream(mode.stream);
	return hip_check_stream(*out_stream, hipErrorContextIsDestroyed);
}

/* Checks the devices of a peer copy, and adds them to a blocking mode. */
hipError_t hip_mode_between(int to_device, int from_device, struct hip_copy_mode *mode);

hipError_t hip_copy_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			   struct hip_copy_mode mode);
hipError_t hip_copy_box(const struct hip_box *box, struct hip_copy_mode mode);

#endif
