#include "omp/gcc/queue.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#include "device/machine.h"
#include "omp/gcc/libgomp.h"
#include "util/thread.h"

/* libgomp allocates device memory for each kernel that it queues, so the host must not run away. */
#define MOST_JOBS 4096

struct job {
	STAILQ_ENTRY(job) link;
	/* If this is NULL, `data` is a semaphore. Who wakes from it finds the job gone already. */
	void (*function)(void *data);
	void *data;
	max_align_t copy[];
};

struct gcc_queue {
	pthread_mutex_t lock;
	pthread_cond_t added, progressed;
	STAILQ_HEAD(, job) waiting;
	unsigned jobs; /* This counts those that wait and those that run. */
	unsigned threads, most_threads;
	bool closing;
};

static _Thread_local bool serves_queue;

struct gcc_queue *gcc_queue_create(unsigned most_threads)
{
	struct gcc_queue *queue = malloc(sizeof(*queue));

	if (queue)
		*queue = (struct gcc_queue){ PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
					     PTHREAD_COND_INITIALIZER,
					     STAILQ_HEAD_INITIALIZER(queue->waiting),
					     .most_threads = most_threads };
	return queue;
}

static void *serve(void *data)
{
	struct gcc_queue *queue = data;

	serves_queue = true;
	pthread_mutex_lock(&queue->lock);
	for (struct job *job; (job = STAILQ_FIRST(&queue->waiting)) || !queue->closing;) {
		if (!job) {
			pthread_cond_wait(&queue->added, &queue->lock);
			continue;
		}
		STAILQ_REMOVE_HEAD(&queue->waiting, link);
		pthread_mutex_unlock(&queue->lock);
		if (job->function)
			job->function(job->data);
		pthread_mutex_lock(&queue->lock);
		if (!job->function)
			sem_post(job->data);
		free(job);
		if (--queue->jobs % (MOST_JOBS / 2) == 0)
			pthread_cond_broadcast(&queue->progressed);
	}
	queue->threads--;
	pthread_cond_broadcast(&queue->progressed);
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

void gcc_queue_add(struct gcc_queue *queue, void (*function)(void *data), void *data, size_t size)
{
	struct job *job = malloc(sizeof(*job) + size);

	gcc_check(job && queue ? FEMUR_OK : FEMUR_NO_MEMORY, "queueing asynchronous work");
	job->function = function;
	job->data = size ? memcpy(job->copy, data, size) : data;
	pthread_mutex_lock(&queue->lock);
	while (queue->jobs >= MOST_JOBS && !serves_queue)
		pthread_cond_wait(&queue->progressed, &queue->lock);
	STAILQ_INSERT_TAIL(&queue->waiting, job, link);
	if (++queue->jobs > queue->threads && queue->threads < queue->most_threads)
		queue->threads += !femur_thread_start("femur-async", serve, queue);

	const bool served = queue->threads;

	pthread_mutex_unlock(&queue->lock);
	pthread_cond_signal(&queue->added);
	gcc_check(served ? FEMUR_OK : FEMUR_NO_MEMORY, "starting a thread");
}

/* A job that calls exit gets here too, and a forked child has no threads. Neither may wait. */
void gcc_queue_destroy(struct gcc_queue *queue)
{
	if (!queue || serves_queue || femur_machine.forked)
		return;
	pthread_mutex_lock(&queue->lock);
	queue->closing = true;
	pthread_cond_broadcast(&queue->added);
	while (queue->threads)
		pthread_cond_wait(&queue->progressed, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
	free(queue);
}

struct gcc_queue *GOMP_OFFLOAD_openacc_async_construct(int device)
{
	(void)device;
	return gcc_queue_create(1);
}

bool GOMP_OFFLOAD_openacc_async_destruct(struct gcc_queue *queue)
{
	gcc_queue_destroy(queue);
	return true;
}

int GOMP_OFFLOAD_openacc_async_test(struct gcc_queue *queue)
{
	pthread_mutex_lock(&queue->lock);

	const bool idle = !queue->jobs;

	pthread_mutex_unlock(&queue->lock);
	return idle;
}

bool GOMP_OFFLOAD_openacc_async_synchronize(struct gcc_queue *queue)
{
	pthread_mutex_lock(&queue->lock);
	while (queue->jobs)
		pthread_cond_wait(&queue->progressed, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
	return true;
}

void GOMP_OFFLOAD_openacc_async_queue_callback(struct gcc_queue *queue, void (*function)(void *),
					       void *data)
{
	gcc_queue_add(queue, function, data, 0);
}

static void await_and_free(void *semaphore)
{
	while (sem_wait(semaphore))
		continue;
	free(semaphore);
}

bool GOMP_OFFLOAD_openacc_async_serialize(struct gcc_queue *leader, struct gcc_queue *follower)
{
	sem_t *reached = malloc(sizeof(*reached));

	if (!reached)
		return gcc_succeeded(FEMUR_NO_MEMORY, "ordering two queues");
	sem_init(reached, 0, 0);
	gcc_queue_add(leader, NULL, reached, 0);
	gcc_queue_add(follower, await_and_free, reached, 0);
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the follower's job frees the semaphore. */
	return true;
}
