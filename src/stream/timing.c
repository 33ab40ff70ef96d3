#include "stream/timing.h"

#include <stdlib.h>

#include "util/clock.h"

#define FIRST_SWEEP 256
#define EXIT_PATIENCE_NS (2 * NS_PER_SECOND)
#define CLOCK_SAMPLES 9

/* Work whose times the GPU has yet to give. */
struct pending {
	struct femur_tool_work work;
	struct femur_fence *start, *end;
	struct pending *next;
	char name[]; /* This is a copy, since the module may be unloaded first. */
};

static struct femur_mutex lock = FEMUR_LOCK(CACHE);
static struct pending *first, **last = &first;
static size_t count, next_sweep = FIRST_SWEEP;
static double clock_offset; /* From HSA's clock to CLOCK_MONOTONIC, in nanoseconds. */

static double nanoseconds(uint64_t ticks)
{
	return (double)ticks * (1e9 / (double)femur_machine.ticks_per_second);
}

/* A thread that is interrupted between the two readings gets too large an offset. */
static void measure_offset(void)
{
	for (int i = 0; i < CLOCK_SAMPLES; i++) {
		uint64_t ticks = 0;

		femur_hsa.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);

		const double offset = (double)femur_now_ns() - nanoseconds(ticks);

		clock_offset = i ? MIN(clock_offset, offset) : offset;
	}
}

static void report(struct pending **link)
{
	struct pending *pending = *link;
	hsa_amd_profiling_dispatch_time_t start, end;
	uint64_t begin_ns = femur_now_ns(), end_ns = begin_ns;
	const bool finished = !femur_fence_poll(pending->end) &&
			      !femur_fence_times(pending->end, &end) &&
			      !(pending->start && femur_fence_times(pending->start, &start));

	if (finished) {
		begin_ns = nanoseconds(pending->start ? start.end : end.start) + clock_offset;
		end_ns = nanoseconds(pending->start ? end.start : end.end) + clock_offset;
	}
	FEMUR_NOTIFY(complete, &pending->work, begin_ns, end_ns, finished);
	*link = pending->next;
	if (!*link)
		last = link;
	count--;
	femur_fence_release(pending->start);
	femur_fence_release(pending->end);
	free(pending);
}

/* Work mostly ends in order, so looking past the first that has not ended seldom pays. */
static void report_ended(bool past_the_first)
{
	for (struct pending **link = &first; *link;) {
		if (femur_fence_poll((*link)->end) != FEMUR_NOT_READY)
			report(link);
		else if (past_the_first)
			link = &(*link)->next;
		else
			return;
	}
	next_sweep = MAX(2 * count, FIRST_SWEEP);
}

void femur_timing_collect(void)
{
	static struct femur_backoff at_exit = { .longest_sleep_ns = NS_PER_MS };

	/* A forked child has the list, but none of its signals. */
	if (!femur_tools.need_times || femur_machine.forked)
		return;
	femur_mutex_lock(&lock);
	report_ended(count > next_sweep);
	while (femur_machine.exiting && first) {
		if (at_exit.slept_ns < EXIT_PATIENCE_NS)
			femur_backoff_pause(&at_exit);
		else
			report(&first);
		report_ended(true);
	}
	femur_mutex_unlock(&lock);
}

void femur_timing_add(const struct femur_tool_work *work, struct femur_fence *start,
		      struct femur_fence *end)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const size_t name_bytes = strlen(work->name) + 1;
	struct pending *pending = malloc(sizeof(*pending) + name_bytes);

	if (!pending) {
		femur_fence_release(start);
		femur_fence_release(end);
		return femur_warn("the trace lacks %s, for lack of memory", work->name);
	}
	pthread_once(&once, measure_offset);
	*pending = (struct pending){ *work, start, end, NULL };
	pending->work.name = memcpy(pending->name, work->name, name_bytes);

	femur_mutex_lock(&lock);
	*last = pending;
	last = &pending->next;

	const bool due = ++count > next_sweep;

	femur_mutex_unlock(&lock);
	/* Work that comes from a destructor may have no later chance. */
	if (due || femur_machine.exiting)
		femur_timing_collect();
}

struct femur_fence *femur_timing_begin(struct femur_stream *stream,
				       const struct femur_tool_work *work)
{
	struct femur_fence *start = NULL;

	if (femur_tools.need_times)
		femur_stream_timed_fence(stream, &start);
	FEMUR_NOTIFY(submit_begin, work);
	return start;
}

enum femur_status femur_timing_end(struct femur_stream *stream, const struct femur_tool_work *work,
				   struct femur_fence *start, enum femur_status status)
{
	struct femur_fence *end;

	FEMUR_NOTIFY(submit_end);
	if (start && !status && !femur_stream_timed_fence(stream, &end))
		femur_timing_add(work, start, end);
	else
		femur_fence_release(start);
	return status;
}
