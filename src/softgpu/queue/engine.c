#include "engine.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "dispatch.h"
#include "queue.h"
#include "softgpu/host.h"
#include "softgpu/strict/strict.h"

/*
 * A doorbell is a plain store, so the last worker that is awake has to poll. It spins at first, and
 * then sleeps between polls for a fixed fraction of the time that it has been idle. It does not
 * yield: on a core that it shares with a spinning waiter, that would cost it a whole time slice.
 */
enum {
	SPIN_NS = 100 * NS_PER_US,
	DOZE_SHARE = 16,
	LONGEST_DOZE_NS = 25 * NS_PER_MS,
};

/* Guards the counts, which may be read without it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t recruited = PTHREAD_COND_INITIALIZER;
static pthread_cond_t nudged = PTHREAD_COND_INITIALIZER;
static atomic_uint limit, started, awake;
/* The workers that were told to wake up and have not yet done so. They count as awake. */
static unsigned int summoned;
static atomic_bool dozing;

/* Sleeps until there is work. The last worker must keep polling, so it returns false at once. */
static bool sleep_until_recruited(void)
{
	bool may_sleep;

	if (awake == 1)
		return false;
	pthread_mutex_lock(&lock);
	may_sleep = awake > 1;
	if (may_sleep) {
		awake--;
		while (!summoned)
			pthread_cond_wait(&recruited, &lock);
		summoned--;
	}
	pthread_mutex_unlock(&lock);
	return may_sleep;
}

static void doze(u64 ns)
{
	struct timespec deadline = host_deadline(ns);

	pthread_mutex_lock(&lock);
	dozing = true;
	pthread_cond_clockwait(&nudged, &lock, CLOCK_MONOTONIC, &deadline);
	dozing = false;
	pthread_mutex_unlock(&lock);
}

static void back_off(u64 idle_ns)
{
	if (idle_ns >= SPIN_NS)
		doze(MIN(idle_ns / DOZE_SHARE, LONGEST_DOZE_NS));
}

static bool advance_freely(struct core *core)
{
	bool progress = queue_advance_all(&core->tlb);

	return dispatch_run_slice(core) || progress;
}

static void *run(void *unused)
{
	bool (*advance)(struct core *) = machine.strict ? strict_advance : advance_freely;
	struct core *core = host_allocate(sizeof(*core));
	u64 idle_since = 0;

	pthread_setname_np(pthread_self(), "femur-softgpu");
	/* A thread inherits its creator's rounding mode, and its flushing of denormals. */
	fesetenv(FE_DFL_ENV);
	vm_add_tlb(&core->tlb);

	for (;;) {
		if (advance(core) || sleep_until_recruited())
			idle_since = 0;
		else if (!idle_since)
			idle_since = host_now_ns();
		else
			back_off(host_now_ns() - idle_since);
	}
	return unused;
}

static void start_first(void)
{
	cpu_set_t cores;

	simd_detect();

	limit = sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : CPU_SETSIZE;
	if (machine.strict)
		limit = 1;
	engine_recruit();
}

void engine_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_first);
	engine_nudge();
}

void engine_recruit(void)
{
	if (awake == limit)
		return;
	pthread_mutex_lock(&lock);
	if (awake < started) {
		awake++;
		summoned++;
		pthread_cond_signal(&recruited);
	} else if (started < limit) {
		awake++;
		started++;
		host_start_thread(run, NULL);
	}
	pthread_mutex_unlock(&lock);
}

void engine_nudge(void)
{
	if (!dozing)
		return;
	pthread_mutex_lock(&lock);
	pthread_cond_signal(&nudged);
	pthread_mutex_unlock(&lock);
}
