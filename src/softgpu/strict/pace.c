#include "pace.h"

#include "softgpu/host.h"
#include "softgpu/machine.h"

/*
 * Delays are long at first, which costs a short program little and gives its host time for any
 * mistake. They shrink as they add up, so that a program with many waits still ends.
 */
enum {
	FIRST_DELAY_NS = 8 * NS_PER_MS,
	LAST_DELAY_NS = 100 * NS_PER_US,
	DELAYS_PER_STEP = 4,
	/* In delays: how long a queue gives way, and how long it stalls now and then. */
	DEFERENCE = 4,
	STALL = 8,
	PACKETS_PER_STALL = 512,
	SIGNALS_PER_DELAY = 4
};

static u64 draws, delays;
/* The queue that was given work last, unless it has finished that or must wait. */
static const struct pace *youngest;

/* SplitMix64. */
static u64 draw(void)
{
	u64 bits = ((u64)machine.seed << 32) + ++draws * 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

bool pace_chance(u32 one_in)
{
	return draw() % one_in == 0;
}

static u64 delay_ns(void)
{
	u64 longest = MAX(FIRST_DELAY_NS / (1 + delays / DELAYS_PER_STEP), LAST_DELAY_NS);

	delays++;
	return longest / 4 + draw() % (longest - longest / 4);
}

static void give_up_place(const struct pace *pace)
{
	if (youngest == pace)
		youngest = NULL;
}

bool pace_allows(struct pace *pace)
{
	u64 now = host_now_ns();

	if (!pace->busy) {
		u64 delay = delay_ns();

		pace->busy = true;
		pace->resumes_ns = now + delay;
		pace->defers_until_ns = pace_chance(4) ? 0 : now + DEFERENCE * delay;
		youngest = pace;
	}
	return now >= pace->resumes_ns &&
	       (now >= pace->defers_until_ns || !youngest || youngest == pace);
}

void pace_rest(struct pace *pace)
{
	pace->busy = false;
	give_up_place(pace);
}

void pace_step(struct pace *pace, bool signalled)
{
	if (pace_chance(PACKETS_PER_STALL))
		pace->resumes_ns = host_now_ns() + STALL * delay_ns();
	else if (signalled && pace_chance(SIGNALS_PER_DELAY))
		pace->resumes_ns = host_now_ns() + delay_ns();
}

void pace_block(struct pace *pace)
{
	pace->resumes_ns = host_now_ns() + draw() % LAST_DELAY_NS;
	give_up_place(pace);
}
