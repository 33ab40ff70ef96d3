#include "stream/timing.h"

#include <stdlib.h>

#include "tool/correlation.h"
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
static atomic_size_t count;
static size_t next_sweep = FIRST_SWEEP;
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

uint64_t femur_timing_on_hsa_clock(uint64_t ns)
{
	return ns - (int64_t)clock_offset;
}

static void report(struct pending *pending)
{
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
	femur_fence_release(pending->start);
	femur_fence_release(pending->end);
	free(pending);
}

/*
 * Takes the work that has ended out of the list, or else all work. Work mostly ends in order, so
 * looking past the first that has not ended seldom pays.
 */
static struct pending *take_ended(bool even_unfinished)
{
	struct pending *taken = NULL, **end = &taken, *pending;

	femur_mutex_lock(&lock);

	const bool sweeps = count > next_sweep || femur_machine.exiting;

	for (struct pending **link = &first; (pending = *link);) {
		if (even_unfinished || femur_fence_poll(pending->end) != FEMUR_NOT_READY) {
			if (!(*link = pending->next))
				last = link;
			*end = pending;
			end = &pending->next;
			atomic_store_explicit(&count, count - 1, memory_order_relaxed);
		} else if (sweeps) {
			link = &pending->next;
		} else {
			break;
		}
	}
	if (sweeps || !first)
		next_sweep = MAX(2 * count, FIRST_SWEEP);
	femur_mutex_unlock(&lock);
	*end = NULL;
	return taken;
}

/* No lock is held meanwhile, since a tool may call the runtime. */
static void report_all(struct pending *pending)
{
	for (struct pending *next; pending; pending = next) {
		next = pending->next;
		report(pending);
	}
}

void femur_timing_collect(void)
{
	static struct femur_backoff at_exit = { .longest_sleep_ns = NS_PER_MS };

	/* A forked child has the list, but none of its signals. */
	if (!count || femur_machine.forked)
		return;
	report_all(take_ended(false));
	while (femur_machine.exiting && count && femur_tools.need_times) {
		femur_backoff_pause(&at_exit);
		report_all(take_ended(at_exit.slept_ns >= EXIT_PATIENCE_NS));
	}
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
	pending->work.correlation = femur_correlation();
	FEMUR_NOTIFY(will_complete, &pending->work);

	femur_mutex_lock(&lock);
	*last = pending;
	last = &pending->next;
	atomic_store_explicit(&count, count + 1, memory_order_relaxed);

	const bool due = count > next_sweep;

	femur_mutex_unlock(&lock);
	/* Work that comes from a destructor may have no later chance. */
	if (due || femur_machine.exiting)
		femur_timing_collect();
}

void femur_timing_add_barrier(const struct femur_stream *stream, const char *name,
			      struct femur_fence *start, struct femur_fence *end)
{
	femur_timing_add(&(struct femur_tool_work){ FEMUR_TOOL_BARRIER, *FEMUR_TOOL_STREAM(stream),
						    .name = name },
			 start, end);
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
