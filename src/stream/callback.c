#include "stream/callback.h"

#include <stdlib.h>

#include "device/watch.h"
#include "trace/checked.h"
#include "util/thread.h"

struct task {
	struct femur_watch watch;
	struct femur_call call;
	struct femur_fence *due;  /* NULL if it is already. */
	struct femur_fence *gate; /* What the stream waits on meanwhile, unless it is detached. */
	struct task *next;
};

/*
 * Each queue has a thread for its calls. They are due in the queue's order anyway, and a function
 * that blocks delays no other queue's.
 */
struct femur_caller {
	pthread_mutex_t lock;
	pthread_cond_t posted;
	struct task *first, **end;
};

static struct task *next_task(struct femur_caller *caller)
{
	pthread_mutex_lock(&caller->lock);
	while (!caller->first)
		pthread_cond_wait(&caller->posted, &caller->lock);

	struct task *task = caller->first;

	caller->first = task->next;
	if (!caller->first)
		caller->end = &caller->first;
	pthread_mutex_unlock(&caller->lock);
	return task;
}

static void post(struct femur_caller *caller, struct task *task)
{
	pthread_mutex_lock(&caller->lock);
	*caller->end = task;
	caller->end = &task->next;
	pthread_mutex_unlock(&caller->lock);
	pthread_cond_signal(&caller->posted);
}

static void drop(struct task *task)
{
	femur_fence_release(task->due);
	femur_fence_release(task->gate);
	free(task);
}

static void *run(void *data)
{
	struct task *task = data;

	femur_fence_wait(task->due, true);
	FEMUR_TELL_CHECKER(await, NULL, task);
	task->call.function(task->call.data);
	if (task->gate)
		femur_fence_fire(task->gate);
	drop(task);
	return NULL;
}

static void *serve(void *caller)
{
	for (;;)
		run(next_task(caller));
	return NULL;
}

/* There can be any number of backlogs, so their calls get a thread only while they run. */
static bool start_if_due(struct femur_watch *watch)
{
	struct task *task = (struct task *)watch;

	return femur_fence_poll(task->due) != FEMUR_NOT_READY &&
	       !femur_thread_start("femur-call", run, task);
}

/* Caller holds the queue's lock. */
static enum femur_status start_caller(struct femur_queue *queue)
{
	if (queue->caller || queue->backlog)
		return FEMUR_OK;

	struct femur_caller *caller = malloc(sizeof(*caller));

	if (!caller)
		return FEMUR_NO_MEMORY;
	*caller = (struct femur_caller){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, NULL,
					 &caller->first };

	enum femur_status status = femur_thread_start("femur-calls", serve, caller);

	if (status)
		free(caller);
	else
		queue->caller = caller;
	return status;
}

static void schedule(struct femur_queue *queue, struct task *task)
{
	task->watch.look = start_if_due;
	if (queue->backlog)
		femur_watch_add(&task->watch);
	else
		post(queue->caller, task);
}

static enum femur_status enqueue(struct femur_stream *stream, struct task *task)
{
	struct femur_queue *queue;
	enum femur_status status = task->gate ? femur_stream_begin_hold(stream, &queue)
					      : femur_stream_begin(stream, 0, &queue);

	if (status)
		return status;
	status = start_caller(queue);
	if (!status)
		status = task->gate
				 ? femur_stream_append_gate(stream, queue, task->gate, &task->due)
				 : femur_queue_cover(queue, stream->tail, &task->due);
	if (!status)
		schedule(queue, task);
	femur_queue_end(queue);
	return status;
}

enum femur_status femur_stream_call(struct femur_stream *stream, const struct femur_call *call)
{
	struct task *task = calloc(1, sizeof(*task));
	enum femur_status status = FEMUR_OK;

	if (!task)
		return FEMUR_NO_MEMORY;
	task->call = *call;
	FEMUR_TELL_CHECKER(record, FEMUR_CHECKED(stream), task);
	if (!call->detached)
		status = femur_fence_create_gate(stream->device, &task->gate);
	if (!status)
		status = enqueue(stream, task);
	if (status)
		drop(task);
	return status;
}

enum femur_status femur_fence_call(struct femur_fence *fence, const struct femur_call *call)
{
	if (!fence) {
		call->function(call->data);
		return FEMUR_OK;
	}

	struct femur_queue *queue = fence->queue;
	struct task *task = malloc(sizeof(*task));

	if (!task)
		return FEMUR_NO_MEMORY;
	*task = (struct task){ .call = *call, .due = femur_fence_retain(fence) };
	femur_lock(&queue->lock);

	enum femur_status status = start_caller(queue);

	if (status)
		drop(task);
	else
		schedule(queue, task);
	femur_unlock(&queue->lock);
	return status;
}
