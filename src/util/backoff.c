#include "util/backoff.h"

#include <sched.h>

#include "util/clock.h"

#define YIELD_POLLS 20
#define SHORTEST_SLEEP_NS 4000

long femur_backoff_next_sleep(struct femur_backoff *backoff)
{
	const long longer = MAX(backoff->sleep_ns + backoff->sleep_ns / 4, SHORTEST_SLEEP_NS);

	backoff->sleep_ns = MIN(longer, MAX(backoff->longest_sleep_ns,
					    backoff->active_ns ? backoff->slept_ns / 256 : 0));
	backoff->slept_ns += backoff->sleep_ns;
	return backoff->sleep_ns;
}

bool femur_backoff_is_sleepy(struct femur_backoff *backoff)
{
	if (backoff->polls < FEMUR_SPIN_POLLS + YIELD_POLLS || !backoff->longest_sleep_ns)
		return false;

	const uint64_t now = femur_now_ns();

	backoff->start_ns = backoff->start_ns ?: now;
	return now - backoff->start_ns >= (uint64_t)backoff->active_ns;
}

void femur_backoff_pause(struct femur_backoff *backoff)
{
	if (backoff->polls < FEMUR_SPIN_POLLS)
		__builtin_ia32_pause();
	else if (!femur_backoff_is_sleepy(backoff))
		sched_yield();
	else
		nanosleep(&(struct timespec){ .tv_nsec = femur_backoff_next_sleep(backoff) }, NULL);
	backoff->polls += backoff->polls < UINT32_MAX;
}

bool femur_throttle_holds(struct femur_throttle *throttle, size_t amount, size_t limit,
			  uint64_t progress)
{
	if (amount < limit << throttle->doublings) {
		throttle->since_ns = 0;
		return false;
	}

	const uint64_t now = femur_now_ns();

	if (!throttle->since_ns || progress != throttle->progress)
		throttle->since_ns = now;
	throttle->progress = progress;
	if (now - throttle->since_ns < NS_PER_SECOND)
		return true;
	throttle->doublings++;
	throttle->since_ns = 0;
	return false;
}
