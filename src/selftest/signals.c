/*
 * The checks of what passes between the host and a running kernel, and of how the host learns of
 * its end.
 */
#include <pthread.h>
#include <unistd.h>

#include "selftest/checks.h"

#define CALLERS 32
#define NO_ATOMICS "it has no PCIe atomics"
#define TIMED_MICROSECONDS 20000
#define CLOCK_TOLERANCE 0.05
#define ASLEEP_AFTER_MICROSECONDS 3000
/*
 * Without an interrupt, a sleeping thread wakes only after a tenth of a second. This is half of
 * that.
 */
#define PROMPT_SECONDS 0.05
#define WAKE_TRIES 8

const char *host_atomics(struct fixture *fixture)
{
	unsigned *word = fixture_coherent_memory(sizeof(*word)), expected = 0;

	if (!fixture->properties.hostNativeAtomicSupported)
		return NO_ATOMICS;
	while (fixture_round(fixture)) {
		LAUNCH(fixture, "increment", CALLERS, 1, &word);
		for (expected += CALLERS * INCREMENTS;
		     hipStreamQuery(fixture->stream) == hipErrorNotReady; expected++)
			__atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
		CALL(hipStreamSynchronize(fixture->stream));
		if (*word != expected)
			fixture_fail("%u additions made %u", expected, *word);
	}
	return NULL;
}

static void answer(uint64_t *results, const uint64_t *arguments)
{
	results[0] = PATTERN(arguments[0], arguments[1]);
}

const char *host_calls(struct fixture *fixture)
{
	void (*function)(uint64_t *, const uint64_t *) = answer;

	if (!fixture->properties.hostNativeAtomicSupported)
		return NO_ATOMICS;
	while (fixture_round(fixture)) {
		LAUNCH(fixture, "call_host", CALLERS, 1, &function, &fixture->rounds);
		CALL(hipStreamSynchronize(fixture->stream));
	}
	return NULL;
}

/* A kernel that runs until the host lets it go. */
struct blocked_kernel {
	struct gate *gate;
	unsigned microseconds;
	double reached, opened;
};

/* Launches the kernel, records `end` after it, and returns once the kernel is running. */
static void start_blocked_kernel(struct fixture *fixture, struct blocked_kernel *blocked_kernel,
				 hipEvent_t end)
{
	unsigned sleeps = UINT32_MAX;

	*blocked_kernel->gate = (struct gate){ 0 };
	LAUNCH(fixture, "wait_for_host", 1, 1, &blocked_kernel->gate, &sleeps);
	CALL(hipEventRecord(end, fixture->stream));
	fixture_await(fixture, &blocked_kernel->gate->reached, 1);
	blocked_kernel->reached = fixture_seconds();
}

static void *unblock_kernel(void *data)
{
	struct blocked_kernel *blocked_kernel = data;

	usleep(blocked_kernel->microseconds);
	blocked_kernel->opened = fixture_seconds();
	__atomic_store_n(&blocked_kernel->gate->open, 1, __ATOMIC_RELEASE);
	return NULL;
}

const char *event_times(struct fixture *fixture)
{
	struct blocked_kernel blocked_kernel = { .gate = fixture_coherent_memory(
							 sizeof(struct gate)),
						 .microseconds = TIMED_MICROSECONDS };
	const double before = fixture_seconds();
	hipEvent_t start, end;
	float measured;

	CALL(hipEventCreate(&start));
	CALL(hipEventCreate(&end));
	CALL(hipEventRecord(start, fixture->stream));
	start_blocked_kernel(fixture, &blocked_kernel, end);
	unblock_kernel(&blocked_kernel);
	CALL(hipEventSynchronize(end));

	const double least = (blocked_kernel.opened - blocked_kernel.reached) * 1e3,
		     most = (fixture_seconds() - before) * 1e3;

	CALL(hipEventElapsedTime(&measured, start, end));
	if (measured < least * (1 - CLOCK_TOLERANCE) || measured > most * (1 + CLOCK_TOLERANCE))
		fixture_fail("events measured %.3f ms, where the host saw between %.3f and %.3f",
			     measured, least, most);
	return NULL;
}

/* A busy machine may wake a thread late, so one prompt wake-up is enough. */
const char *wake_up(struct fixture *fixture)
{
	struct blocked_kernel blocked_kernel = { .gate = fixture_coherent_memory(
							 sizeof(struct gate)),
						 .microseconds = ASLEEP_AFTER_MICROSECONDS };
	pthread_t opener;
	hipEvent_t end;

	CALL(hipEventCreateWithFlags(&end, hipEventBlockingSync | hipEventDisableTiming));
	for (int i = 0; i < WAKE_TRIES; i++) {
		start_blocked_kernel(fixture, &blocked_kernel, end);
		if (pthread_create(&opener, NULL, unblock_kernel, &blocked_kernel))
			fixture_fail("no thread can be started");
		CALL(hipEventSynchronize(end));

		const double woken = fixture_seconds();

		pthread_join(opener, NULL);
		if (woken - blocked_kernel.reached < PROMPT_SECONDS)
			return NULL;
	}
	fixture_fail("in %d tries, the thread never woke within %.0f ms", WAKE_TRIES,
		     PROMPT_SECONDS * 1e3);
}
