#include "util/backoff.h"

#include <sched.h>
#include <time.h>

#define YIELD_POLLS 20
#define SHORTEST_SLEEP_NS 4000

long femur_backoff_next_sleep(struct femur_backoff *backoff)
{
	const long longer = MAX(backoff->sleep_ns + backoff->sleep_ns / 4, SHORTEST_SLEEP_NS);

	backoff->sleep_ns = MIN(longer, backoff->longest_sleep_ns);
	backoff->slept_ns += backoff->sleep_ns;
	return backoff->sleep_ns;
}

void femur_backoff_pause(struct femur_backoff *backoff)
{
	if (backoff->polls < FEMUR_SPIN_POLLS)
		__builtin_ia32_pause();
	else if (backoff->polls < FEMUR_SPIN_POLLS + YIELD_POLLS || !backoff->longest_sleep_ns)
		sched_yield();
	else
		nanosleep(&(struct timespec){ .tv_nsec = femur_backoff_next_sleep(backoff) }, NULL);
	backoff->polls++;
}
