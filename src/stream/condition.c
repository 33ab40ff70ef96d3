#include "stream/condition.h"

#include <stdlib.h>

static void destroy(struct femur_condition *condition)
{
	condition->cleanup(condition);
	femur_fence_release(condition->earlier);
	femur_fence_release(condition->done);
	free(condition);
}

static bool poll_condition(struct femur_poll_task *task)
{
	struct femur_condition *condition = (struct femur_condition *)task;

	if (!femur_device_fault(condition->done->device) &&
	    (femur_fence_poll(condition->earlier) || !condition->is_met(condition)))
		return false;
	femur_fence_signal(condition->done);
	destroy(condition);
	return true;
}

enum femur_status femur_stream_await_condition(struct femur_stream *stream,
					       struct femur_condition *condition)
{
	struct femur_queue *queue;
	enum femur_status status = femur_poller_start();

	condition->task.poll = poll_condition;
	condition->earlier = condition->done = NULL;
	if (!status)
		status = femur_fence_create_for_host(stream->device, &condition->done);
	if (!status && !(status = femur_stream_begin_blocking(stream, &queue))) {
		status = femur_stream_append_host_wait(stream, queue, condition->done,
						       &condition->earlier);
		femur_queue_unlock(queue);
	}
	if (status)
		destroy(condition);
	else
		femur_poller_add(&condition->task);
	return status;
}
