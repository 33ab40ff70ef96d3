#include "device/watch.h"

#include <pthread.h>
#include <time.h>

#include "util/clock.h"
#include "util/thread.h"

#define SHORTEST_NAP_NS 4000
#define LONGEST_NAP_NS 1000000
/* A round over more watches than this is followed by a rest, whatever happens meanwhile. */
#define MANY_WATCHES 256
#define REST_NS_PER_WATCH 200

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;
static struct femur_watch *added, **added_end = &added;
static bool started, woken;

/* Caller holds the lock. */
static void nap(long ns)
{
	const struct timespec end = femur_deadline(ns);

	pthread_cond_clockwait(&news, &lock, CLOCK_MONOTONIC, &end);
}

/* The oldest watch comes first, since later ones tend to wait for it. */
static void *serve(void *unused)
{
	struct femur_watch *first = NULL, **link = &first;

	for (long ns = SHORTEST_NAP_NS;; ns = MIN(ns + ns / 4, LONGEST_NAP_NS)) {
		pthread_mutex_lock(&lock);
		if (!woken && first)
			nap(ns);
		while (!woken && !first)
			pthread_cond_wait(&news, &lock);
		if (woken)
			ns = SHORTEST_NAP_NS;
		*link = added;
		added = NULL;
		added_end = &added;
		woken = false;
		pthread_mutex_unlock(&lock);

		long count = 0;

		for (link = &first; *link; count++) {
			struct femur_watch *watch = *link, *next = watch->next;

			if (watch->look(watch)) {
				*link = next;
				ns = SHORTEST_NAP_NS;
			} else {
				link = &watch->next;
			}
		}
		if (count > MANY_WATCHES)
			nanosleep(&(struct timespec){ .tv_nsec = MIN(count * REST_NS_PER_WATCH,
								     NS_PER_SECOND - 1) },
				  NULL);
	}
	return unused;
}

enum femur_status femur_watcher_start(void)
{
	pthread_mutex_lock(&lock);

	enum femur_status status =
		started ? FEMUR_OK : femur_thread_start("femur-watch", serve, NULL);

	started = !status;
	pthread_mutex_unlock(&lock);
	return status;
}

static void wake_and_unlock(void)
{
	woken = true;
	pthread_mutex_unlock(&lock);
	pthread_cond_signal(&news);
}

void femur_watch_add(struct femur_watch *watch)
{
	pthread_mutex_lock(&lock);
	watch->next = NULL;
	*added_end = watch;
	added_end = &watch->next;
	wake_and_unlock();
}

void femur_watcher_wake(void)
{
	pthread_mutex_lock(&lock);
	wake_and_unlock();
}
