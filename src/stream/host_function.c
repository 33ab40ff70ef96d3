#include "stream/host_function.h"

#include <stdlib.h>

#include "util/poller.h"
#include "util/thread.h"

struct task {
	struct femur_poll_task poll;
	struct femur_host_function call;
	struct femur_fence
		*earlier;	  /* The work before the function, or NULL if that is complete. */
	struct femur_fence *done; /* The stream waits for this, unless it is NULL. */
	STAILQ_ENTRY(task) link;
};

/*
 * Each hardware queue has a thread for its host functions. They become due in the queue's order
 * anyway, and a function that blocks then delays no other queue's.
 */
struct femur_host_thread {
	struct femur_mutex lock;
	pthread_cond_t posted;
	STAILQ_HEAD(, task) tasks;
};

static void destroy(struct task *task)
{
	femur_fence_release(task->earlier);
	femur_fence_release(task->done);
	free(task);
}

static void *run(void *data)
{
	struct task *task = data;

	femur_fence_wait(task->earlier, true);
	FEMUR_NOTIFY(stream_await, NULL, task);
	task->call.function(task->call.data);
	if (task->done)
		femur_fence_signal(task->done);
	destroy(task);
	return NULL;
}

static void *serve(void *data)
{
	for (struct femur_host_thread *thread = data;;) {
		femur_mutex_lock(&thread->lock);
		while (STAILQ_EMPTY(&thread->tasks))
			pthread_cond_wait(&thread->posted, &thread->lock.mutex);

		struct task *task = STAILQ_FIRST(&thread->tasks);

		STAILQ_REMOVE_HEAD(&thread->tasks, link);
		femur_mutex_unlock(&thread->lock);
		run(task);
	}
	return NULL;
}

/* There can be any number of deferred queues, so their functions have a thread only as they run. */
static bool start_if_due(struct femur_poll_task *poll)
{
	struct task *task = (struct task *)poll;

	return femur_fence_poll(task->earlier) != FEMUR_NOT_READY &&
	       !femur_thread_start("femur-call", run, task);
}

static struct femur_host_thread *_Atomic *thread_of(const struct femur_queue *queue)
{
	return &femur_queue_device(queue)->stream->host_threads[femur_queue_index(queue)];
}

static bool lacks_thread(const struct femur_queue *queue)
{
	return queue == femur_queue_hardware(queue) && !*thread_of(queue);
}

/* The queue must not be locked. */
static enum femur_status start_thread(const struct femur_queue *queue)
{
	struct femur_mutex *lock = &femur_queue_device(queue)->stream->lock;
	struct femur_host_thread *thread = calloc(1, sizeof(*thread));
	enum femur_status status = FEMUR_OK;

	if (!thread)
		return FEMUR_NO_MEMORY;
	STAILQ_INIT(&thread->tasks);
	femur_mutex_lock(lock);
	if (lacks_thread(queue) && !(status = femur_thread_start("femur-calls", serve, thread)))
		*thread_of(queue) = thread;
	else
		free(thread);
	femur_mutex_unlock(lock);
	return status;
}

static void schedule(const struct femur_queue *queue, struct task *task)
{
	struct femur_host_thread *thread = *thread_of(queue);

	if (queue != femur_queue_hardware(queue)) {
		task->poll.poll = start_if_due;
		femur_poller_add(&task->poll);
		return;
	}
	femur_mutex_lock(&thread->lock);
	STAILQ_INSERT_TAIL(&thread->tasks, task, link);
	femur_mutex_unlock(&thread->lock);
	pthread_cond_signal(&thread->posted);
}

/* The task is scheduled under the queue's lock, so that the thread has it in the queue's order. */
static enum femur_status enqueue(struct femur_stream *stream, struct task *task)
{
	struct femur_queue *queue;
	enum femur_status status;

	while (!(status = femur_stream_begin_blocking(stream, &queue)) && lacks_thread(queue)) {
		femur_queue_unlock(queue);
		if ((status = start_thread(queue)))
			break;
	}
	if (status)
		return status;
	status = femur_stream_append_host_wait(stream, queue, task->done, &task->earlier);
	if (!status)
		schedule(queue, task);
	femur_queue_unlock(queue);
	return status;
}

enum femur_status femur_stream_add_host_function(struct femur_stream *stream,
						 const struct femur_host_function *call)
{
	struct task *task = calloc(1, sizeof(*task));

	if (!task)
		return FEMUR_NO_MEMORY;
	task->call = *call;
	FEMUR_NOTIFY(stream_record, FEMUR_TOOL_STREAM(stream), task);

	enum femur_status status =
		femur_fence_create_for_host(stream->device, &task->done) ?: enqueue(stream, task);

	if (status)
		destroy(task);
	return status;
}

enum femur_status femur_fence_add_host_function(struct femur_fence *fence,
						const struct femur_host_function *call)
{
	if (!fence) {
		call->function(call->data);
		return FEMUR_OK;
	}

	const struct femur_queue *queue = fence->point.queue;
	enum femur_status status = lacks_thread(queue) ? start_thread(queue) : FEMUR_OK;
	struct task *task = status ? NULL : malloc(sizeof(*task));

	if (!task)
		return status ?: FEMUR_NO_MEMORY;
	*task = (struct task){ .call = *call, .earlier = femur_fence_retain(fence) };
	schedule(queue, task);
	return FEMUR_OK;
}
