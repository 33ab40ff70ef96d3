/* Makes a stream wait for something that only polling by the host can tell. */
#ifndef FEMUR_STREAM_CONDITION_H
#define FEMUR_STREAM_CONDITION_H

#include "device/watch.h"
#include "stream/stream.h"

/* The start of a block from malloc, which is freed once the wait is over. */
struct femur_condition {
	struct femur_watch watch;
	/* Neither waits. The first is asked only once the stream's earlier work is complete. */
	bool (*met)(struct femur_condition *condition);
	void (*end)(struct femur_condition *condition);
	struct femur_fence *due, *gate;
};

/* Takes over the condition, also on failure. */
enum femur_status femur_stream_await_condition(struct femur_stream *stream,
					       struct femur_condition *condition);

#endif
