#include "omp/llvm/ompt_trace.h"

#include <string.h>
#include <unistd.h>

#include "omp/llvm/libomp.h"
#include "stream/timing.h"
#include "util/clock.h"
#include "util/vector.h"

/* These are values of ompt_callbacks_t. */
enum record_type {
	RECORD_ALL = 0,
	RECORD_TARGET = 8,
	RECORD_DATA_OP,
	RECORD_SUBMIT,
	RECORD_TARGET_EMI = 33,
	RECORD_DATA_OP_EMI,
	RECORD_SUBMIT_EMI,
};

#define TYPE_BIT(type) (UINT64_C(1) << (type))
#define PLAIN_TYPES (TYPE_BIT(RECORD_TARGET) | TYPE_BIT(RECORD_DATA_OP) | TYPE_BIT(RECORD_SUBMIT))
#define TO_EMI (RECORD_TARGET_EMI - RECORD_TARGET)

/* These are values of ompt_set_result_t and of ompt_record_t. */
#define SET_NEVER 1
#define SET_ALWAYS 5
#define STANDARD_RECORD 1

/* This is ompt_record_ompt_t. Times are nanoseconds of CLOCK_MONOTONIC. */
struct record {
	int type;
	uint64_t time, thread_id, target_id;
	union {
		struct {
			int kind, endpoint, device;
			uint64_t task_id, target_id;
			const void *caller;
		} target;
		struct {
			uint64_t id;
			int kind;
			const void *from;
			int from_device;
			const void *to;
			int to_device;
			size_t bytes;
			uint64_t end_time;
			const void *caller;
		} data_op;
		struct {
			uint64_t id;
			unsigned requested_teams, granted_teams;
			uint64_t end_time;
		} kernel;
	};
};

typedef void (*buffer_request)(int number, void **out_buffer, size_t *out_bytes);
typedef void (*buffer_complete)(int number, void *buffer, size_t bytes, const void *first,
				int owned);

static struct trace {
	buffer_request request; /* It is NULL while there is no tracing. */
	buffer_complete complete;
	bool paused;
	uint64_t types;
	struct record *buffer;
	size_t count, capacity;
} traces[FEMUR_MAX_DEVICES];

/* The tool's callbacks run under this lock, and may call the functions here. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

/* The steps that wait for their times from the GPU. Each has a stream to itself. */
static struct femur_mutex timed_lock = FEMUR_LOCK(LEAF);
static FEMUR_VECTOR(struct offload_activity *) timed;

static void on_work_complete(const struct femur_tool_work *work, uint64_t begin_ns, uint64_t end_ns,
			     bool finished)
{
	femur_mutex_lock(&timed_lock);
	for (size_t i = 0; finished && i < timed.count; i++) {
		struct offload_activity *step = timed.items[i];

		if (step->stream->id == work->stream.id &&
		    (step->kind == ACTIVITY_KERNEL) == (work->kind == FEMUR_TOOL_KERNEL)) {
			step->begin_ns = begin_ns;
			step->end_ns = end_ns;
		}
	}
	femur_mutex_unlock(&timed_lock);
}

static void subscribe_once(void)
{
	static const struct femur_tool tool = { .complete = on_work_complete };

	femur_tool_subscribe(&tool);
}

static void deliver(struct trace *trace)
{
	const struct trace full = *trace;

	trace->buffer = NULL;
	trace->count = trace->capacity = 0;
	if (full.buffer)
		full.complete(trace - traces, full.buffer, full.count * sizeof(struct record),
			      full.count ? full.buffer : NULL, true);
}

/* Returns the type of record that the tool wants for the activity, or 0. */
static int wanted_type(const struct offload_activity *activity)
{
	const struct trace *trace = &traces[activity->device->number];
	const int plain = activity_is_construct(activity)     ? RECORD_TARGET
			  : activity->kind == ACTIVITY_KERNEL ? RECORD_SUBMIT
							      : RECORD_DATA_OP;

	pthread_mutex_lock(&lock);

	const uint64_t types = trace->request && !trace->paused ? trace->types : 0;

	pthread_mutex_unlock(&lock);
	return types & TYPE_BIT(plain)		  ? plain
	       : types & TYPE_BIT(plain + TO_EMI) ? plain + TO_EMI
						  : 0;
}

/* A tool that gives no buffer loses the record, as the specification says. */
static void append(struct trace *trace, const struct record *record)
{
	pthread_mutex_lock(&lock);
	if (trace->request && !trace->buffer) {
		void *buffer = NULL;
		size_t bytes = 0;

		trace->request(trace - traces, &buffer, &bytes);
		trace->buffer = bytes ? buffer : NULL;
		trace->capacity = trace->buffer ? bytes / sizeof(*record) : 0;
	}
	if (trace->count < trace->capacity)
		trace->buffer[trace->count++] = *record;
	if (trace->count == trace->capacity)
		deliver(trace);
	pthread_mutex_unlock(&lock);
}

static void add_record(const struct offload_activity *activity, enum ompt_endpoint endpoint)
{
	const struct offload_activity *construct =
		activity_is_construct(activity) ? activity : activity->construct;
	struct record record = { .type = wanted_type(activity),
				 .time = activity->begin_ns,
				 .thread_id = gettid(),
				 .target_id = construct ? construct->id : 0 };

	if (activity == construct) {
		record.time = endpoint == OMPT_BEGIN ? activity->begin_ns : activity->end_ns;
		record.target =
			(__typeof__(record.target)){ activity_ompt_kind(activity),
						     endpoint,
						     activity->device->number,
						     activity->task_data ? *activity->task_data : 0,
						     activity->id,
						     activity->caller };
	} else if (activity->kind == ACTIVITY_KERNEL) {
		record.kernel =
			(__typeof__(record.kernel)){ activity->id, activity->requested_teams,
						     activity->granted_teams, activity->end_ns };
	} else {
		record.data_op =
			(__typeof__(record.data_op)){ activity->id,    activity_ompt_kind(activity),
						      activity->from,  activity->from_device,
						      activity->to,    activity->to_device,
						      activity->bytes, activity->end_ns,
						      activity->caller };
	}
	if (record.type)
		append(&traces[activity->device->number], &record);
}

void offload_trace_begin(struct offload_activity *activity)
{
	if (activity_is_construct(activity))
		add_record(activity, OMPT_BEGIN);
}

/* The step keeps the host's times, which enclose the GPU's, if the core has none for it. */
static void take_times_from_gpu(struct offload_activity *step)
{
	femur_stream_finish(step->stream, true);
	step->end_ns = femur_now_ns();
	femur_mutex_lock(&timed_lock);
	(void)FEMUR_PUSH(timed, step);
	femur_mutex_unlock(&timed_lock);
	femur_timing_collect();
	femur_mutex_lock(&timed_lock);
	for (size_t i = 0; i < timed.count; i++) {
		if (timed.items[i] == step)
			timed.items[i] = timed.items[--timed.count];
	}
	femur_mutex_unlock(&timed_lock);
}

void offload_trace_end(struct offload_activity *activity)
{
	if (activity->stream && wanted_type(activity))
		take_times_from_gpu(activity);
	add_record(activity, OMPT_END);
}

static int set_trace_ompt(const struct offload_device *device, unsigned enable, unsigned type)
{
	const uint64_t bits = type == RECORD_ALL ? (enable ? PLAIN_TYPES : UINT64_MAX)
			      : type < 64 ? TYPE_BIT(type) & (PLAIN_TYPES | PLAIN_TYPES << TO_EMI)
					  : 0;

	struct trace *trace = &traces[device->number];

	pthread_mutex_lock(&lock);
	trace->types = enable ? trace->types | bits : trace->types & ~bits;
	pthread_mutex_unlock(&lock);
	return bits ? SET_ALWAYS : SET_NEVER;
}

static int start_trace(const struct offload_device *device, buffer_request request,
		       buffer_complete complete)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct trace *trace = &traces[device->number];

	if (!request || !complete)
		return false;
	pthread_once(&once, subscribe_once);
	pthread_mutex_lock(&lock);
	deliver(trace);
	*trace = (struct trace){ request, complete, .types = trace->types };
	pthread_mutex_unlock(&lock);
	return true;
}

static int pause_trace(const struct offload_device *device, int pause)
{
	pthread_mutex_lock(&lock);
	traces[device->number].paused = pause;
	pthread_mutex_unlock(&lock);
	return true;
}

static int flush_trace(const struct offload_device *device)
{
	pthread_mutex_lock(&lock);
	deliver(&traces[device->number]);
	pthread_mutex_unlock(&lock);
	return true;
}

int offload_trace_stop(const struct offload_device *device)
{
	pthread_mutex_lock(&lock);
	traces[device->number].request = NULL;
	pthread_mutex_unlock(&lock);
	return flush_trace(device);
}

/* Tools written for AMD's runtime pass no device here. */
static int advance_buffer_cursor(const void *device, const char *buffer, size_t size,
				 const struct record *current, const struct record **out_next)
{
	(void)device;
	*out_next = current + 1;
	return (size_t)((const char *)(current + 2) - buffer) <= size;
}

static int get_record_type(const void *buffer, const struct record *current)
{
	(void)buffer, (void)current;
	return STANDARD_RECORD;
}

static const struct record *get_record_ompt(const void *buffer, const struct record *current)
{
	(void)buffer;
	return current;
}

/* There are no native records, so the three functions for them find nothing. */
static int set_trace_native(void)
{
	return SET_NEVER;
}

static void *get_no_record(void)
{
	return NULL;
}

static int get_device_num_procs(const struct offload_device *device)
{
	return device->gpu->info.compute_units;
}

static uint64_t get_device_time(const struct offload_device *device)
{
	(void)device;
	return femur_now_ns();
}

/* Returns the time on the scale of omp_get_wtime. */
static double translate_time(const struct offload_device *device, uint64_t time)
{
	(void)device;
	return offload_wall_time() - (double)(int64_t)(femur_now_ns() - time) / NS_PER_SECOND;
}

void *offload_trace_function(const char *name)
{
	static const struct {
		const char *name;
		void *function;
	} functions[] = {
		{ "ompt_set_trace_ompt", set_trace_ompt },
		{ "ompt_set_trace_native", set_trace_native },
		{ "ompt_start_trace", start_trace },
		{ "ompt_pause_trace", pause_trace },
		{ "ompt_flush_trace", flush_trace },
		{ "ompt_stop_trace", offload_trace_stop },
		{ "ompt_advance_buffer_cursor", advance_buffer_cursor },
		{ "ompt_get_record_type", get_record_type },
		{ "ompt_get_record_ompt", get_record_ompt },
		{ "ompt_get_record_native", get_no_record },
		{ "ompt_get_record_abstract", get_no_record },
		{ "ompt_get_device_num_procs", get_device_num_procs },
		{ "ompt_get_device_time", get_device_time },
		{ "ompt_translate_time", translate_time },
	};

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		if (!strcmp(name, functions[i].name))
			return functions[i].function;
	}
	return NULL;
}
