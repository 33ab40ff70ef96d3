/* Functions that run on the host, in a stream's order. */
#ifndef FEMUR_STREAM_CALLBACK_H
#define FEMUR_STREAM_CALLBACK_H

#include "stream/stream.h"

struct femur_call {
	void (*function)(void *data);
	void *data;
	/* Nothing of the stream waits for the function, which is only told that work is done. */
	bool detached;
};

/* The function runs on a thread of Femur's, also if the device faults before it is due. */
FEMUR_API enum femur_status femur_stream_call(struct femur_stream *stream,
					      const struct femur_call *call);

/* The same, detached, once a queue's fence has fired. With NULL, the caller runs it at once. */
FEMUR_API enum femur_status femur_fence_call(struct femur_fence *fence,
					     const struct femur_call *call);

#endif
