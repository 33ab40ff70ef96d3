/* Makes a stream wait for something that only polling by the host can detect. */
#ifndef FEMUR_STREAM_CONDITION_H
#define FEMUR_STREAM_CONDITION_H

#include "stream/stream.h"
#include "util/poller.h"

/* This is the start of a block from malloc, which is freed once the wait is over. */
struct femur_condition {
	struct femur_poll_task task;
	/* Neither may wait. The first is called only once the stream's earlier work is complete. */
	bool (*is_met)(struct femur_condition *condition);
	void (*cleanup)(struct femur_condition *condition);
	struct femur_fence *earlier, *done;
};

/* Takes over the condition, also on failure. */
enum femur_status femur_stream_await_condition(struct femur_stream *stream,
					       struct femur_condition *condition);

#endif
