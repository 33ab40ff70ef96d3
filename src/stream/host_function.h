/* Functions that run on the host, in a stream's order. */
#ifndef FEMUR_STREAM_HOST_FUNCTION_H
#define FEMUR_STREAM_HOST_FUNCTION_H

#include "stream/stream.h"

struct femur_host_function {
	void (*function)(void *data);
	void *data;
};

/*
 * The stream's later work waits for the function. It runs on a thread of Femur's, also if the
 * device faults before its turn.
 */
FEMUR_API enum femur_status femur_stream_add_host_function(struct femur_stream *stream,
							   const struct femur_host_function *call);
/* Runs the function once a queue's fence is signaled. If that is NULL, the caller runs it now. */
enum femur_status femur_fence_add_host_function(struct femur_fence *fence,
						const struct femur_host_function *call);

#endif
