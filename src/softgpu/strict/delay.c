#include "delay.h"

#include "softgpu/host.h"
#include "softgpu/machine.h"

/*
 * Delays are long at first. That costs a short program little, and gives its host time to make any
 * mistake. They shrink as their number grows, so that a program with many waits still ends.
 */
enum {
	FIRST_DELAY_NS = 8 * NS_PER_MS,
	LAST_DELAY_NS = 100 * NS_PER_US,
	DELAYS_PER_STEP = 4,
	/*
	 * How long a queue yields to newer work, and how long a stall lasts, as multiples of a
	 * delay.
	 */
	YIELD_DELAYS = 4,
	STALL_DELAYS = 8,
	PACKETS_PER_STALL = 512,
	SIGNALS_PER_DELAY = 4
};

static u64 random_count, delays;
/* The queue that was given work most recently. It is NULL once that queue is idle or blocked. */
static const struct queue_delay *newest;

/* Returns the next random number for the seed, by the SplitMix64 algorithm. */
static u64 next_random(void)
{
	u64 bits = ((u64)machine.seed << 32) + ++random_count * 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

bool delay_chance(u32 one_in)
{
	return next_random() % one_in == 0;
}

static u64 delay_ns(void)
{
	u64 longest = MAX(FIRST_DELAY_NS / (1 + delays / DELAYS_PER_STEP), LAST_DELAY_NS);

	delays++;
	return longest / 4 + next_random() % (longest - longest / 4);
}

static void stop_being_newest(const struct queue_delay *delay)
{
	if (newest == delay)
		newest = NULL;
}

bool delay_is_over(struct queue_delay *delay)
{
	u64 now = host_now_ns();

	if (!delay->busy) {
		u64 length = delay_ns();

		delay->busy = true;
		delay->resumes_ns = now + length;
		delay->yields_until_ns = delay_chance(4) ? 0 : now + YIELD_DELAYS * length;
		newest = delay;
	}
	return now >= delay->resumes_ns &&
	       (now >= delay->yields_until_ns || !newest || newest == delay);
}

void delay_note_idle(struct queue_delay *delay)
{
	delay->busy = false;
	stop_being_newest(delay);
}

void delay_note_packet(struct queue_delay *delay, bool signalled)
{
	if (delay_chance(PACKETS_PER_STALL))
		delay->resumes_ns = host_now_ns() + STALL_DELAYS * delay_ns();
	else if (signalled && delay_chance(SIGNALS_PER_DELAY))
		delay->resumes_ns = host_now_ns() + delay_ns();
}

void delay_note_blocked(struct queue_delay *delay)
{
	delay->resumes_ns = host_now_ns() + next_random() % LAST_DELAY_NS;
	stop_being_newest(delay);
}
