#include "stream/condition.h"

#include <stdlib.h>

static void drop(struct femur_condition *condition)
{
	condition->end(condition);
	femur_fence_release(condition->due);
	femur_fence_release(condition->gate);
	free(condition);
}

static bool look(struct femur_watch *watch)
{
	struct femur_condition *condition = (struct femur_condition *)watch;

	if (!femur_device_fault(condition->gate->device) &&
	    (femur_fence_poll(condition->due) || !condition->met(condition)))
		return false;
	femur_fence_fire(condition->gate);
	drop(condition);
	return true;
}

enum femur_status femur_stream_await_condition(struct femur_stream *stream,
					       struct femur_condition *condition)
{
	struct femur_queue *queue;
	enum femur_status status = femur_watcher_start();

	condition->watch.look = look;
	condition->due = condition->gate = NULL;
	if (!status)
		status = femur_fence_create_gate(stream->device, &condition->gate);
	if (!status && !(status = femur_stream_begin_hold(stream, &queue))) {
		status = femur_stream_append_gate(stream, queue, condition->gate, &condition->due);
		femur_queue_end(queue);
	}
	if (status)
		drop(condition);
	else
		femur_watch_add(&condition->watch);
	return status;
}
