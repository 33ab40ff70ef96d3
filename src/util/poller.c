#include "util/poller.h"

#include "util/backoff.h"
#include "util/clock.h"
#include "util/lock.h"
#include "util/thread.h"

/* After a round over more tasks than this, the thread sleeps even if it is woken. */
#define MANY_TASKS 256
#define SLEEP_NS_PER_TASK 200

static struct femur_mutex lock;
static pthread_cond_t wakeup = PTHREAD_COND_INITIALIZER;
static struct femur_poll_task *added, **added_end = &added;
static bool woken;

/* The oldest task is polled first, since later ones tend to wait for it. */
static void *poll_tasks(void *unused)
{
	struct femur_backoff backoff = { .longest_sleep_ns = NS_PER_MS };
	struct femur_poll_task *first = NULL, **link = &first;

	for (;;) {
		const struct timespec end = femur_deadline(femur_backoff_next_sleep(&backoff));
		long count = 0;

		femur_mutex_lock(&lock);
		if (!woken && first)
			pthread_cond_clockwait(&wakeup, &lock.mutex, CLOCK_MONOTONIC, &end);
		while (!woken && !first)
			pthread_cond_wait(&wakeup, &lock.mutex);
		if (woken)
			backoff.sleep_ns = 0;
		*link = added;
		added = NULL;
		added_end = &added;
		woken = false;
		femur_mutex_unlock(&lock);

		for (link = &first; *link; count++) {
			struct femur_poll_task *task = *link, *next = task->next;

			if (task->poll(task)) {
				*link = next;
				backoff.sleep_ns = 0;
			} else {
				link = &task->next;
			}
		}
		if (count > MANY_TASKS)
			nanosleep(&(struct timespec){ .tv_nsec = MIN(count * SLEEP_NS_PER_TASK,
								     NS_PER_SECOND - 1) },
				  NULL);
	}
	return unused;
}

enum femur_status femur_poller_start(void)
{
	static bool started;

	femur_mutex_lock(&lock);

	enum femur_status status =
		started ? FEMUR_OK : femur_thread_start("femur-poll", poll_tasks, NULL);

	started = !status;
	femur_mutex_unlock(&lock);
	return status;
}

static void wake_and_unlock(void)
{
	woken = true;
	femur_mutex_unlock(&lock);
	pthread_cond_signal(&wakeup);
}

void femur_poller_add(struct femur_poll_task *task)
{
	femur_mutex_lock(&lock);
	task->next = NULL;
	*added_end = task;
	added_end = &task->next;
	wake_and_unlock();
}

void femur_poller_wake(void)
{
	femur_mutex_lock(&lock);
	wake_and_unlock();
}
