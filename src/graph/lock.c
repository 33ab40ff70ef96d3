#include "graph/lock.h"

#include "stream/callback.h"

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static unsigned depth;
static struct femur_chore *chores;
static uint64_t last_serial;

void femur_graphs_lock(void)
{
	pthread_mutex_lock(&lock);
	depth++;
}

bool femur_graphs_try_lock(void)
{
	if (pthread_mutex_trylock(&lock))
		return false;
	depth++;
	return true;
}

void femur_graphs_unlock(void)
{
	struct femur_chore *due = NULL;

	if (!--depth) {
		due = chores;
		chores = NULL;
	}
	pthread_mutex_unlock(&lock);
	while (due) {
		struct femur_chore *chore = due;

		due = chore->next;
		chore->run(chore);
	}
}

void femur_graphs_defer(struct femur_chore *chore)
{
	chore->next = chores;
	chores = chore;
}

uint64_t femur_graphs_serial(void)
{
	return ++last_serial;
}

void femur_graphs_after(struct femur_fence *fence, void (*function)(void *data), void *data)
{
	const struct femur_call call = { .function = function, .data = data };

	if (femur_fence_poll(fence) != FEMUR_NOT_READY)
		function(data);
	else if (femur_fence_call(fence, &call))
		femur_log("what a running graph holds is lost, for want of memory to note it");
	femur_fence_release(fence);
}
