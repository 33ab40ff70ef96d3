#include "worker.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "softgpu/host.h"

/*
 * A doorbell is a plain store, so the last worker that is awake has to poll. It spins at first, and
 * then sleeps between polls for a fixed fraction of the time that it has been idle. It does not
 * yield: on a core that it shares with a spinning waiter, that would cost it a whole time slice.
 */
enum {
	SPIN_NS = 100 * NS_PER_US,
	SLEEP_FRACTION = 16,
	MAX_SLEEP_NS = 25 * NS_PER_MS,
};

/* Guards the counts, which may be read without it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static pthread_cond_t poll_requested = PTHREAD_COND_INITIALIZER;
static atomic_uint limit, started, awake;
/* The workers that were told to wake up and have not yet done so. They count as awake. */
static unsigned int pending_wakes;
static atomic_bool between_polls;
static worker_function *_Atomic advance;

/* Sleeps until there is work. The last worker must keep polling, so it returns false at once. */
static bool sleep_until_woken(void)
{
	bool may_sleep;

	if (awake == 1)
		return false;
	pthread_mutex_lock(&lock);
	may_sleep = awake > 1;
	if (may_sleep) {
		awake--;
		while (!pending_wakes)
			pthread_cond_wait(&woken, &lock);
		pending_wakes--;
	}
	pthread_mutex_unlock(&lock);
	return may_sleep;
}

static void sleep_between_polls(u64 ns)
{
	struct timespec deadline = host_deadline(ns);

	pthread_mutex_lock(&lock);
	between_polls = true;
	pthread_cond_clockwait(&poll_requested, &lock, CLOCK_MONOTONIC, &deadline);
	between_polls = false;
	pthread_mutex_unlock(&lock);
}

static void back_off(u64 idle_ns)
{
	if (idle_ns >= SPIN_NS)
		sleep_between_polls(MIN(idle_ns / SLEEP_FRACTION, MAX_SLEEP_NS));
}

static void *run(void *unused)
{
	struct interpreter *interpreter = host_allocate(sizeof(*interpreter));
	u64 idle_since = 0;

	pthread_setname_np(pthread_self(), "femur-softgpu");
	/* A thread inherits its creator's rounding mode, and its flushing of denormals. */
	fesetenv(FE_DFL_ENV);
	vm_add_tlb(&interpreter->tlb);

	for (;;) {
		if (advance(interpreter) || sleep_until_woken())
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
	if (machine.strict || hooks.run_wave)
		limit = 1;
	worker_wake();
}

void worker_start(worker_function *function)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	advance = function;
	pthread_once(&once, start_first);
	worker_poll_now();
}

void worker_wake(void)
{
	if (awake == limit)
		return;
	pthread_mutex_lock(&lock);
	if (awake < started) {
		awake++;
		pending_wakes++;
		pthread_cond_signal(&woken);
	} else if (started < limit) {
		awake++;
		started++;
		host_start_thread(run, NULL);
	}
	pthread_mutex_unlock(&lock);
}

void worker_poll_now(void)
{
	if (!between_polls)
		return;
	pthread_mutex_lock(&lock);
	pthread_cond_signal(&poll_requested);
	pthread_mutex_unlock(&lock);
}
