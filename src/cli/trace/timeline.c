#include "cli/trace/timeline.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <hip/hip_runtime_api.h>

#include "cli/json.h"
#include "cli/trace/map.h"
#include "util/clock.h"
#include "util/compiler.h"

/* A stream is shown as a thread, with a number above any that Linux gives. */
#define FIRST_STREAM_THREAD (1 << 23)
#define ENDING "\n]}\n"
/* Host memory has one counter for all devices. */
#define HOST UINT32_MAX

/* The major part of each key here is the process. */
struct counter {
	struct key key;
	int64_t bytes;
};

struct allocation {
	struct key key;
	struct counter *counter;
	int64_t bytes;
};

struct range {
	struct key key;
	json_t *name;
};

static FILE *file;
static uint64_t origin;
static int error;
struct stream {
	struct key key; /* The process and the track. */
	uint64_t end;	/* When its latest work ended. */
};

static struct map named_streams, counters, allocations, ranges;

static void check(bool succeeded)
{
	if (!succeeded && !error)
		error = errno ?: EIO;
}

/* Adds the fields that every event has to those of its own, and writes it. */
static void emit(const struct event *event, json_int_t track, const char *phase, json_t *name,
		 json_t *fields)
{
	static bool started;
	const uint64_t time = event->record->begin ?: origin;

	json_object_update_new(fields, json_pack("{ss so si sI sf}", "ph", phase, "name", name,
						 "pid", event->process, "tid", track, "ts",
						 (double)(int64_t)(time - origin) / 1e3));

	char *text = or_exit(json_dumps(fields, JSON_COMPACT | JSON_REAL_PRECISION(15)));

	if (!error)
		check(fprintf(file, "%s\n%s", started ? "," : "", text) > 0);
	started = true;
	free(text);
	json_decref(fields);
}

static void emit_name(const struct event *event, json_int_t track, const char *what,
		      const char *name)
{
	emit(event, track, "M", json_string(what),
	     json_pack("{s{so}}", "args", "name", json_text(name)));
}

static struct stream *stream_of(const struct event *event)
{
	const struct femur_record *record = event->record;
	const json_int_t track = FIRST_STREAM_THREAD + (json_int_t)record->work.stream;
	const struct key key = { event->process, track };
	char name[64];

	if (!map_find(&named_streams, key)) {
		snprintf(name, sizeof(name), "device %d, stream %" PRIu64, record->work.device,
			 record->work.stream);
		emit_name(event, track, "thread_name", name);
	}
	return map_get(&named_streams, key, sizeof(struct stream));
}

static const char *error_name(int code)
{
#define X(name, value, description) \
	if (code == name) \
		return #name;
	FEMUR_HIP_ERRORS(X)
#undef X
	return "unknown";
}

static json_t *details_of(const struct femur_record *record)
{
	const uint32_t *blocks = record->work.blocks;
	const uint16_t *threads = record->work.threads;
	json_t *details;

	switch (record->kind) {
	case FEMUR_RECORD_CALL:
		return json_pack("{ss}", "result", error_name(record->call.result));
	case FEMUR_RECORD_CONSTRUCT:
		return json_pack("{si}", "device", record->call.result);
	case FEMUR_RECORD_KERNEL:
		details = json_pack("{s[III] s[iii] sI}", "blocks", (json_int_t)blocks[0],
				    (json_int_t)blocks[1], (json_int_t)blocks[2], "threads",
				    threads[0], threads[1], threads[2], "shared_bytes",
				    (json_int_t)record->work.bytes);
		break;
	case FEMUR_RECORD_BARRIER:
		details = json_object();
		break;
	default:
		details = json_pack("{sI}", "bytes", (json_int_t)record->work.bytes);
	}
	if (record->work.unfinished)
		json_object_set_new(details, "unfinished", json_true());
	return details;
}

/* Viewers want a hexadecimal number that no other process uses. A pid has at most 22 bits. */
static json_t *global_id(const struct event *event, uint64_t id)
{
	return json_sprintf("%#" PRIx64, (uint64_t)event->process << 41 ^ (id & INT64_MAX));
}

/* A viewer draws an arrow from the span with flow_out to each with flow_in and the same bind_id. */
static void add_span(const struct event *event, const char *category)
{
	struct femur_record *record = &(struct femur_record){ 0 };
	struct event shown = *event;

	*record = *event->record;
	shown.record = record;

	const bool is_work = record->kind >= FEMUR_RECORD_KERNEL;
	const uint64_t correlation = is_work ? record->work.correlation : record->call.correlation;
	struct stream *stream = is_work ? stream_of(event) : NULL;

	/* ROCr's conversion of the GPU's clock jitters, and a viewer would nest spans that overlap.
	 */
	if (stream && record->end >= stream->end && !record->work.unfinished) {
		record->begin = MAX(record->begin, stream->end);
		stream->end = record->end;
	}

	json_t *fields = json_pack("{ss sf so}", "cat", category, "dur",
				   (double)(record->end - MIN(record->begin, record->end)) / 1e3,
				   "args", details_of(record));

	if (is_work ? correlation && record->kind != FEMUR_RECORD_BARRIER
		    : record->call.effects & FEMUR_SUBMITTED_WORK)
		json_object_update_new(fields, json_pack("{so sb}", "bind_id",
							 global_id(event, correlation),
							 is_work ? "flow_in" : "flow_out", true));
	emit(&shown, stream ? (json_int_t)stream->key.minor : record->thread, "X",
	     json_text(event->text), fields);
}

static void add_annotation(const struct event *event)
{
	static const char *const phases[] = { [FEMUR_TOOL_MARK] = "i",
					      [FEMUR_TOOL_RANGE_PUSH] = "B",
					      [FEMUR_TOOL_RANGE_POP] = "E",
					      [FEMUR_TOOL_RANGE_START] = "b",
					      [FEMUR_TOOL_RANGE_STOP] = "e" };
	const struct femur_record *record = event->record;
	const struct key key = { event->process, record->name };
	const uint64_t kind = record->end;
	struct range *range = NULL;

	if (kind >= FEMUR_TOOL_THREAD_NAME)
		return emit_name(event, record->thread, "thread_name", event->text);
	/* The end of a range that has an id must repeat its name. */
	if (kind == FEMUR_TOOL_RANGE_START) {
		range = map_get(&ranges, key, sizeof(*range));
		range->name = json_text(event->text);
	} else if (kind == FEMUR_TOOL_RANGE_STOP && !(range = map_find(&ranges, key))) {
		return;
	}
	emit(event, record->thread, phases[kind],
	     range ? json_incref(range->name) : json_text(event->text),
	     json_pack("{ss so*}", "cat", "roctx", "id",
		       range ? global_id(event, record->name) : NULL));
	if (kind == FEMUR_TOOL_RANGE_STOP) {
		json_decref(range->name);
		map_remove(&ranges, range);
	}
}

static void count_memory(const struct event *event, struct counter *counter, int64_t bytes)
{
	counter->bytes += bytes;
	emit(event, event->record->thread, "C",
	     counter->key.minor == HOST
		     ? json_string("pinned and managed memory")
		     : json_sprintf("memory of device %" PRIu64, counter->key.minor),
	     json_pack("{ss s{sI}}", "cat", "memory", "args", "bytes", (json_int_t)counter->bytes));
}

/* A free may be of memory that was never reported, and an address may come back without one. */
static void add_memory(const struct event *event)
{
	const struct femur_record *record = event->record;
	const struct key key = { event->process, record->memory.base };
	struct allocation *allocation = map_find(&allocations, key);

	if (allocation) {
		count_memory(event, allocation->counter, -allocation->bytes);
		map_remove(&allocations, allocation);
	}
	if (record->kind == FEMUR_RECORD_FREE)
		return;

	const uint32_t place = record->memory.kind >= FEMUR_TOOL_PINNED_MEMORY
				       ? HOST
				       : (uint32_t)record->memory.device;

	allocation = map_get(&allocations, key, sizeof(*allocation));
	allocation->counter =
		map_get(&counters, (struct key){ event->process, place }, sizeof(struct counter));
	allocation->bytes = (int64_t)record->memory.size;
	count_memory(event, allocation->counter, allocation->bytes);
}

void timeline_add(const struct event *event)
{
	static const char *const categories[] = {
		[FEMUR_RECORD_CALL] = "hip",	  [FEMUR_RECORD_CONSTRUCT] = "openmp",
		[FEMUR_RECORD_KERNEL] = "kernel", [FEMUR_RECORD_COPY] = "copy",
		[FEMUR_RECORD_FILL] = "fill",	  [FEMUR_RECORD_BARRIER] = "barrier",
	};

	switch (event->record->kind) {
	case FEMUR_RECORD_PROCESS:
		return emit_name(event, event->record->thread, "process_name", event->text);
	case FEMUR_RECORD_ANNOTATION:
		return add_annotation(event);
	case FEMUR_RECORD_ALLOCATE:
	case FEMUR_RECORD_FREE:
		return add_memory(event);
	default:
		add_span(event, categories[event->record->kind]);
	}
}

void timeline_start(FILE *out)
{
	file = out;
	origin = femur_now_ns();
	check(fputs("{\"traceEvents\":[", file) >= 0);
}

void timeline_flush(void)
{
	const off_t end = fcntl(fileno(file), F_GETFL) & O_APPEND ? -1 : ftello(file);

	if (!error)
		check(end < 0 ? !fflush(file)
			      : fputs(ENDING, file) >= 0 && !fseeko(file, end, SEEK_SET));
}

bool timeline_finish(void)
{
	if (!error)
		check(fputs(ENDING, file) >= 0 && !fflush(file));
	errno = error;
	return !error;
}
