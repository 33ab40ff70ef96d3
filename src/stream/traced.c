#include "stream/traced.h"

#include <stdlib.h>
#include <unistd.h>

#include "memory/memory.h"

#define FIRST_SWEEP 256
#define EXIT_PATIENCE_MS 2000

/* Work whose times the GPU has yet to give. */
struct pending {
	struct femur_record record;
	struct femur_fence *start, *end; /* A kernel has only its end. */
	struct pending *next;
	char name[]; /* A copy, since the module may be unloaded first. */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pending *first, **last = &first;
static size_t count, next_sweep = FIRST_SWEEP;
static _Atomic pid_t owner; /* A forked child has the list, and none of its signals. */
static bool exited;
static double clock_offset; /* From HSA's clock to ours, in nanoseconds. */

static double nanoseconds(uint64_t ticks)
{
	return (double)ticks * (1e9 / (double)femur_machine.ticks_per_second);
}

/* A thread that is interrupted between the two readings gets too large an offset. */
static double measure_offset(void)
{
	uint64_t ticks = 0;

	femur_hsa.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &ticks);
	return (double)femur_trace_now() - nanoseconds(ticks);
}

static bool read_times(struct pending *work)
{
	hsa_amd_profiling_dispatch_time_t time;

	if (femur_fence_poll(work->end) ||
	    FEMUR_HSA(amd_profiling_get_dispatch_time, work->end->device->agent, work->end->signal,
		      &time))
		return false;
	if (work->start) {
		time.end = time.start;
		if (femur_fence_time(work->start, &time.start))
			return false;
	}
	work->record.begin = (uint64_t)(nanoseconds(time.start) + clock_offset);
	work->record.end = (uint64_t)(nanoseconds(time.end) + clock_offset);
	return true;
}

static void write_out(struct pending **link)
{
	struct pending *work = *link;

	*link = work->next;
	if (!*link)
		last = link;
	count--;
	work->record.error = !read_times(work);
	femur_trace_write(work->record, work->name);
	femur_fence_release(work->start);
	femur_fence_release(work->end);
	free(work);
}

/* Caller holds the lock. Work mostly ends in order, so looking past the first seldom pays. */
static void collect(bool everywhere)
{
	for (struct pending **link = &first; *link;) {
		if (femur_fence_poll((*link)->end) != FEMUR_NOT_READY)
			write_out(link);
		else if (everywhere)
			link = &(*link)->next;
		else
			return;
	}
	next_sweep = MAX(2 * count, FIRST_SWEEP);
}

/* Caller holds the lock. */
static void collect_all(void)
{
	static int waited_ms;

	for (collect(true); first && waited_ms++ < EXIT_PATIENCE_MS; collect(true))
		usleep(1000);
	while (first)
		write_out(&first);
}

static void on_exit_of_process(void)
{
	if (owner != getpid())
		return;
	pthread_mutex_lock(&lock);
	exited = true;
	collect_all();
	pthread_mutex_unlock(&lock);
}

static void start(void)
{
	clock_offset = measure_offset();
	for (int i = 0; i < 8; i++) {
		double another = measure_offset();

		clock_offset = MIN(clock_offset, another);
	}
	owner = getpid();
	atexit(on_exit_of_process);
}

static void add(const struct femur_stream *stream, struct pending model, const char *name)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const size_t name_bytes = strlen(name) + 1;
	struct pending *work = malloc(sizeof(*work) + name_bytes);

	if (!work) {
		femur_fence_release(model.start);
		femur_fence_release(model.end);
		return femur_say("the trace lacks %s, for lack of memory", name);
	}
	pthread_once(&once, start);
	*work = model;
	work->record.device = stream->device->ordinal;
	work->record.stream = stream->id;
	work->record.begin = work->record.end = femur_trace_now();
	memcpy(work->name, name, name_bytes);
	pthread_mutex_lock(&lock);
	*last = work;
	last = &work->next;
	if (++count > next_sweep)
		collect(true);
	/* It comes from a destructor, and there may be no later chance. */
	if (exited)
		collect_all();
	pthread_mutex_unlock(&lock);
}

void femur_trace_kernel(const struct femur_stream *stream, const struct femur_launch *launch,
			struct femur_fence *fence)
{
	struct femur_record record = { .kind = FEMUR_RECORD_KERNEL, .bytes = launch->shared_bytes };

	for (int i = 0; i < 3; i++) {
		record.blocks[i] = launch->blocks[i] + (launch->remainder[i] != 0);
		record.threads[i] = launch->threads[i];
	}
	add(stream, (struct pending){ .record = record, .end = fence }, launch->kernel->name);
}

struct femur_fence *femur_trace_open(struct femur_stream *stream)
{
	struct femur_fence *fence;

	return femur_stream_fence(stream, true, &fence) ? NULL : fence;
}

static bool on_device(const void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	return allocation && !femur_allocation_on_host(allocation);
}

void femur_trace_close(struct femur_stream *stream, struct femur_fence *start,
		       enum femur_status status, const struct femur_copy *copy)
{
	static const char *const names[2][2] = { { "host to host", "host to device" },
						 { "device to host", "device to device" } };
	const struct femur_extent extent = copy->extent;
	const char *from = copy->from.start;
	struct pending work = { .record = { .kind = from ? FEMUR_RECORD_COPY : FEMUR_RECORD_FILL,
					    .bytes = extent.width * extent.height * extent.depth },
				.start = start };

	if (status || !work.record.bytes || femur_stream_fence(stream, true, &work.end))
		femur_fence_release(start);
	else
		add(stream, work,
		    from ? names[on_device(from)][on_device(copy->to.start)] : "fill");
}

void femur_trace_host(struct femur_record record, const char *name)
{
	record.end = femur_trace_now();
	femur_trace_write(record, name);
	if (owner != getpid())
		return;
	pthread_mutex_lock(&lock);
	collect(false);
	pthread_mutex_unlock(&lock);
}
