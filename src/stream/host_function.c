#include "stream/host_function.h"

#include <signal.h>
#include <stdlib.h>

#include "util/poller.h"
#include "util/thread.h"

struct task {
	struct femur_host_function call;
	struct femur_fence *earlier; /* The work before the function, or NULL if that is over. */
	struct femur_fence *done;    /* The stream waits for this, unless it is NULL. */
	/* The function runs with the signal mask of the thread that submitted it, as do its
	 * children. */
	sigset_t blocked;
	STAILQ_ENTRY(task) link;
};

/*
 * The host functions of one queue. They become due in the queue's order anyway, and one that blocks
 * then delays no other queue's. A hardware queue keeps a thread for them. There can be any number
 * of deferred queues, so those have a thread only while a function is due, which the poller starts.
 */
struct femur_host_calls {
	struct femur_poll_task poll;
	struct femur_mutex lock;
	pthread_cond_t posted;
	STAILQ_HEAD(, task) tasks;
	bool keeps_thread;
	bool attended; /* A thread or the poller will look at the first task. */
};

static void destroy(struct task *task)
{
	femur_fence_release(task->earlier);
	femur_fence_release(task->done);
	free(task);
}

static void run(struct task *task)
{
	sigset_t own;

	femur_fence_wait(task->earlier, true);
	FEMUR_NOTIFY(stream_await, NULL, task);
	pthread_sigmask(SIG_SETMASK, &task->blocked, &own);
	task->call.function(task->call.data);
	pthread_sigmask(SIG_SETMASK, &own, NULL);
	if (task->done)
		femur_fence_signal(task->done);
	destroy(task);
}

static bool is_due(const struct task *task)
{
	return femur_fence_poll(task->earlier) != FEMUR_NOT_READY;
}

/* Returns NULL if the thread is to end. */
static struct task *next_task(struct femur_host_calls *calls)
{
	femur_mutex_lock(&calls->lock);
	while (calls->keeps_thread && STAILQ_EMPTY(&calls->tasks))
		pthread_cond_wait(&calls->posted, &calls->lock.mutex);

	struct task *task = STAILQ_FIRST(&calls->tasks);
	const bool later = task && !calls->keeps_thread && !is_due(task);

	if (task && !later)
		STAILQ_REMOVE_HEAD(&calls->tasks, link);
	calls->attended = task;
	femur_mutex_unlock(&calls->lock);
	if (later)
		femur_poller_add(&calls->poll);
	return later ? NULL : task;
}

static void *serve(void *calls)
{
	for (struct task *task; (task = next_task(calls));)
		run(task);
	return NULL;
}

static bool start_if_due(struct femur_poll_task *poll)
{
	struct femur_host_calls *calls = (struct femur_host_calls *)poll;

	return is_due(STAILQ_FIRST(&calls->tasks)) &&
	       !femur_thread_start("femur-calls", serve, calls);
}

static struct femur_host_calls *calls_of(struct femur_queue *queue)
{
	return femur_queue_attachments(queue)->host_calls;
}

/* The queue must not be locked. */
static enum femur_status attach_calls(struct femur_queue *queue)
{
	struct femur_mutex *lock = &femur_queue_device(queue)->stream->lock;
	struct femur_host_calls *calls = calloc(1, sizeof(*calls));
	enum femur_status status = FEMUR_OK;

	if (!calls)
		return FEMUR_NO_MEMORY;
	calls->poll.poll = start_if_due;
	calls->keeps_thread = calls->attended = !femur_queue_is_deferred(queue);
	STAILQ_INIT(&calls->tasks);
	femur_mutex_lock(lock);
	if (!calls_of(queue) && calls->keeps_thread)
		status = femur_thread_start("femur-calls", serve, calls);
	if (!calls_of(queue) && !status)
		femur_queue_attachments(queue)->host_calls = calls;
	else
		free(calls);
	femur_mutex_unlock(lock);
	return status;
}

static void schedule(struct femur_host_calls *calls, struct task *task)
{
	pthread_sigmask(SIG_SETMASK, NULL, &task->blocked);
	femur_mutex_lock(&calls->lock);

	const bool attended = calls->attended;

	STAILQ_INSERT_TAIL(&calls->tasks, task, link);
	calls->attended = true;
	femur_mutex_unlock(&calls->lock);
	if (attended)
		pthread_cond_signal(&calls->posted);
	else
		femur_poller_add(&calls->poll);
}

/* The task is scheduled under the queue's lock, so that the thread has it in the queue's order. */
static enum femur_status enqueue(struct femur_stream *stream, struct task *task)
{
	struct femur_queue *queue;
	enum femur_status status;

	while (!(status = femur_stream_begin_blocking(stream, &queue)) && !calls_of(queue)) {
		femur_queue_unlock(queue);
		if ((status = attach_calls(queue)))
			break;
	}
	if (status)
		return status;
	status = femur_stream_append_host_wait(stream, queue, task->done, &task->earlier);
	if (!status)
		schedule(calls_of(queue), task);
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

	struct femur_queue *queue = fence->point.queue;
	enum femur_status status = calls_of(queue) ? FEMUR_OK : attach_calls(queue);
	struct task *task = status ? NULL : malloc(sizeof(*task));

	if (!task)
		return status ?: FEMUR_NO_MEMORY;
	*task = (struct task){ .call = *call, .earlier = femur_fence_retain(fence) };
	schedule(calls_of(queue), task);
	return FEMUR_OK;
}
