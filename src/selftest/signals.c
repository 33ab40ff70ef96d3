/* What passes between the host and a kernel that is running, and how the host learns of its end. */
#include <pthread.h>
#include <unistd.h>

#include "selftest/checks.h"

#define CALLERS 32
#define NO_ATOMICS "it has no PCIe atomics"
#define TIMED_MICROSECONDS 20000
#define CLOCK_TOLERANCE 0.05
#define ASLEEP_AFTER_MICROSECONDS 3000
/* With no interrupt, a sleeper only looks again after a tenth of a second. */
#define PROMPT_SECONDS 0.05
#define WAKE_TRIES 8

const char *host_atomics(struct rig *rig)
{
	unsigned *word = rig_coherent_memory(sizeof(*word)), expected = 0;

	if (!rig->properties.hostNativeAtomicSupported)
		return NO_ATOMICS;
	while (rig_round(rig)) {
		LAUNCH(rig, "increment", CALLERS, 1, &word);
		for (expected += CALLERS * INCREMENTS;
		     hipStreamQuery(rig->stream) == hipErrorNotReady; expected++)
			__atomic_fetch_add(word, 1, __ATOMIC_RELAXED);
		CALL(hipStreamSynchronize(rig->stream));
		if (*word != expected)
			rig_fail("%u additions made %u", expected, *word);
	}
	return NULL;
}

static void answer(uint64_t *results, const uint64_t *arguments)
{
	results[0] = PATTERN(arguments[0], arguments[1]);
}

const char *host_calls(struct rig *rig)
{
	void (*function)(uint64_t *, const uint64_t *) = answer;

	if (!rig->properties.hostNativeAtomicSupported)
		return NO_ATOMICS;
	while (rig_round(rig)) {
		LAUNCH(rig, "call_host", CALLERS, 1, &function, &rig->rounds);
		CALL(hipStreamSynchronize(rig->stream));
	}
	return NULL;
}

/* A kernel that runs until the host lets it go. */
struct hold {
	struct gate *gate;
	unsigned microseconds;
	double reached, opened;
};

/* Returns once the kernel runs, with `end` recorded behind it. */
static void start_hold(struct rig *rig, struct hold *hold, hipEvent_t end)
{
	unsigned naps = UINT32_MAX;

	*hold->gate = (struct gate){ 0 };
	LAUNCH(rig, "linger", 1, 1, &hold->gate, &naps);
	CALL(hipEventRecord(end, rig->stream));
	rig_await(rig, &hold->gate->reached, 1);
	hold->reached = rig_seconds();
}

static void *end_hold(void *data)
{
	struct hold *hold = data;

	usleep(hold->microseconds);
	hold->opened = rig_seconds();
	__atomic_store_n(&hold->gate->open, 1, __ATOMIC_RELEASE);
	return NULL;
}

const char *event_times(struct rig *rig)
{
	struct hold hold = { .gate = rig_coherent_memory(sizeof(struct gate)),
			     .microseconds = TIMED_MICROSECONDS };
	const double before = rig_seconds();
	hipEvent_t start, end;
	float measured;

	CALL(hipEventCreate(&start));
	CALL(hipEventCreate(&end));
	CALL(hipEventRecord(start, rig->stream));
	start_hold(rig, &hold, end);
	end_hold(&hold);
	CALL(hipEventSynchronize(end));

	const double least = (hold.opened - hold.reached) * 1e3,
		     most = (rig_seconds() - before) * 1e3;

	CALL(hipEventElapsedTime(&measured, start, end));
	if (measured < least * (1 - CLOCK_TOLERANCE) || measured > most * (1 + CLOCK_TOLERANCE))
		rig_fail("events measured %.3f ms, where the host saw between %.3f and %.3f",
			 measured, least, most);
	return NULL;
}

/* A busy machine may wake a thread late, so one prompt wake-up is enough. */
const char *wake_up(struct rig *rig)
{
	struct hold hold = { .gate = rig_coherent_memory(sizeof(struct gate)),
			     .microseconds = ASLEEP_AFTER_MICROSECONDS };
	pthread_t opener;
	hipEvent_t end;

	CALL(hipEventCreateWithFlags(&end, hipEventBlockingSync | hipEventDisableTiming));
	for (int i = 0; i < WAKE_TRIES; i++) {
		start_hold(rig, &hold, end);
		if (pthread_create(&opener, NULL, end_hold, &hold))
			rig_fail("no thread can be started");
		CALL(hipEventSynchronize(end));

		const double woken = rig_seconds();

		pthread_join(opener, NULL);
		if (woken - hold.reached < PROMPT_SECONDS)
			return NULL;
	}
	rig_fail("in %d tries, the thread never woke within %.0f ms", WAKE_TRIES,
		 PROMPT_SECONDS * 1e3);
}
