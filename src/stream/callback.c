#include "stream/callback.h"

#include <stdlib.h>

#include "util/thread.h"

struct task {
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

static void *serve(void *caller)
{
	for (;;) {
		struct task *task = next_task(caller);

		femur_fence_wait(task->due, true);
		task->call.function(task->call.data);
		if (task->gate)
			femur_hsa.signal_store_screlease(task->gate->signal, 0);
		drop(task);
	}
	return NULL;
}

/* Caller holds the queue's lock. */
static enum femur_status start_caller(struct femur_queue *queue)
{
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

static enum femur_status enqueue(struct femur_stream *stream, struct task *task)
{
	struct femur_queue *queue;
	enum femur_status status = femur_stream_begin(stream, 0, &queue);

	if (status)
		return status;
	if (!queue->caller)
		status = start_caller(queue);
	if (!status)
		status = femur_queue_cover(queue, stream->tail, &task->due);
	if (!status && task->gate)
		status = femur_stream_hold(stream, queue);
	if (!status && task->gate)
		status = femur_queue_append_wait(queue, task->gate, true);
	if (!status && task->gate)
		stream->tail = queue->written;
	if (!status)
		post(queue->caller, task);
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
	if (!call->detached)
		status = femur_fence_create(stream->device, &task->gate);
	if (!status && task->gate)
		status = femur_stream_prepare_hold(stream);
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
	pthread_mutex_lock(&queue->lock);

	enum femur_status status = queue->caller ? FEMUR_OK : start_caller(queue);

	if (status)
		drop(task);
	else
		post(queue->caller, task);
	pthread_mutex_unlock(&queue->lock);
	return status;
}
