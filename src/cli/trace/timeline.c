#include "cli/trace/timeline.h"

#include <stdlib.h>
#include <string.h>

#include <hip/hip_runtime_api.h>

#include "cli/json.h"
#include "tool/trace.h"
#include "util/compiler.h"

/* A stream is shown as a thread, with a number above any that Linux gives. */
#define FIRST_STREAM_THREAD (1 << 23)

/* From the C++ runtime, which ROCr needs anyway. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

struct timeline {
	FILE *out;
	uint64_t origin;
	bool started, failed;
	/* The streams whose tracks have been named, as the keys of an object. */
	json_t *named_streams;
	/* Maps each kernel's symbol to an array of its name, its launches and its nanoseconds. */
	json_t *kernels;
	size_t counts[FEMUR_RECORD_KINDS];
};

static void emit(struct timeline *timeline, json_t *event)
{
	timeline->failed |=
		fputs(timeline->started ? ",\n" : "\n", timeline->out) < 0 ||
		json_dumpf(event, timeline->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
	timeline->started = true;
	json_decref(event);
}

static void emit_name(struct timeline *timeline, const char *what, int process, json_int_t thread,
		      const char *name)
{
	emit(timeline, json_pack("{ss ss si sI s{so}}", "ph", "M", "name", what, "pid", process,
				 "tid", thread, "args", "name", json_text(name)));
}

static json_int_t track_of(struct timeline *timeline, const struct femur_record *record)
{
	const json_int_t thread = FIRST_STREAM_THREAD + (json_int_t)record->stream;
	char text[64];

	if (record->kind < FEMUR_RECORD_KERNEL)
		return record->thread;
	snprintf(text, sizeof(text), "%d %lld", record->process, thread);
	if (!json_object_get(timeline->named_streams, text)) {
		json_object_set_new(timeline->named_streams, text, json_true());
		snprintf(text, sizeof(text), "device %d, stream %zu", record->device,
			 (size_t)record->stream);
		emit_name(timeline, "thread_name", record->process, thread, text);
	}
	return thread;
}

static void add_to(json_t *row, size_t index, json_int_t amount)
{
	json_t *sum = json_array_get(row, index);

	json_integer_set(sum, json_integer_value(sum) + amount);
}

/* Adds one launch to the kernel's totals, and returns its demangled name. */
static json_t *count_kernel(struct timeline *timeline, const char *symbol, uint64_t nanoseconds)
{
	json_t *row = json_object_get(timeline->kernels, symbol);

	if (!row) {
		/*
		 * Only mangled names are demangled, since the demangler would take a C name such as
		 * "f" for a type.
		 */
		char *name =
			strncmp(symbol, "_Z", 2) ? NULL : __cxa_demangle(symbol, NULL, NULL, NULL);

		row = json_pack("[oii]", json_text(name ?: symbol), 0, 0);
		json_object_set_new_nocheck(timeline->kernels, symbol, row);
		free(name);
	}
	add_to(row, 1, 1);
	add_to(row, 2, (json_int_t)nanoseconds);
	return json_incref(json_array_get(row, 0));
}

static const char *error_name(int error)
{
#define X(name, value, description) \
	if (error == name) \
		return #name;
	FEMUR_HIP_ERRORS(X)
#undef X
	return "unknown";
}

static json_t *details_of(const struct femur_record *record)
{
	const uint32_t *blocks = record->blocks, *threads = record->threads;
	json_t *details;

	switch (record->kind) {
	case FEMUR_RECORD_CALL:
		return json_pack("{ss}", "result", error_name(record->error));
	case FEMUR_RECORD_CONSTRUCT:
		return json_pack("{si}", "device", record->device);
	case FEMUR_RECORD_KERNEL:
		details = json_pack("{s[III] s[iii] sI}", "blocks", (json_int_t)blocks[0],
				    (json_int_t)blocks[1], (json_int_t)blocks[2], "threads",
				    threads[0], threads[1], threads[2], "shared_bytes",
				    (json_int_t)record->bytes);
		break;
	default:
		details = json_pack("{sI}", "bytes", (json_int_t)record->bytes);
	}
	if (record->error)
		json_object_set_new(details, "unfinished", json_true());
	return details;
}

static void emit_record(struct timeline *timeline, const struct femur_record *record,
			const char *name)
{
	static const char *const categories[] = { "", "hip", "openmp", "kernel", "copy", "fill" };
	const uint64_t length = record->end - MIN(record->begin, record->end);

	timeline->counts[record->kind]++;
	if (record->kind == FEMUR_RECORD_PROCESS)
		return emit_name(timeline, "process_name", record->process, record->thread, name);

	const json_int_t track = track_of(timeline, record);

	emit(timeline,
	     json_pack("{ss ss so si sI sf sf so}", "ph", "X", "cat", categories[record->kind],
		       "name",
		       record->kind == FEMUR_RECORD_KERNEL ? count_kernel(timeline, name, length)
							   : json_text(name),
		       "pid", record->process, "tid", track, "ts",
		       (double)(int64_t)(record->begin - timeline->origin) / 1e3, "dur",
		       (double)length / 1e3, "args", details_of(record)));
}

static json_int_t number_at(const json_t *row, size_t index)
{
	return json_integer_value(json_array_get(row, index));
}

static int longest_first(const void *left, const void *right)
{
	json_int_t a = number_at(*(json_t *const *)left, 2),
		   b = number_at(*(json_t *const *)right, 2);

	return (a < b) - (a > b);
}

static void print_summary(const struct timeline *timeline)
{
	json_t **rows = calloc(json_object_size(timeline->kernels) + 1, sizeof(*rows)), *row;
	const size_t *counts = timeline->counts;
	const char *symbol;
	size_t count = 0;
	double total = 0;

	fprintf(stderr,
		"femur: traced %zu HIP calls, %zu OpenMP constructs, %zu kernels, %zu copies and %zu fills\n",
		counts[FEMUR_RECORD_CALL], counts[FEMUR_RECORD_CONSTRUCT],
		counts[FEMUR_RECORD_KERNEL], counts[FEMUR_RECORD_COPY], counts[FEMUR_RECORD_FILL]);
	if (!rows)
		return;
	json_object_foreach (timeline->kernels, symbol, row) {
		rows[count++] = row;
		total += (double)number_at(row, 2);
	}
	qsort(rows, count, sizeof(*rows), longest_first);
	if (count)
		fprintf(stderr, "%6s %12s %9s %12s  %s\n", "Share", "Total ms", "Launches",
			"Mean us", "Kernel");
	for (size_t i = 0; i < count; i++) {
		const double time = (double)number_at(rows[i], 2);
		const json_int_t launches = number_at(rows[i], 1);

		fprintf(stderr, "%5.1f%% %12.3f %9lld %12.1f  %s\n", 100 * time / MAX(total, 1),
			time / 1e6, launches, time / 1e3 / (double)launches,
			json_string_value(json_array_get(rows[i], 0)));
	}
	free(rows);
}

/*
 * Reads a record and returns its name, which the caller frees. Returns NULL at the end of the file,
 * or at a record that a full disk has cut short.
 */
static char *read_record(FILE *records, struct femur_record *out)
{
	char *name = fread(out, sizeof(*out), 1, records) && out->kind < FEMUR_RECORD_KINDS
			     ? calloc((size_t)out->name_bytes + 1, 1)
			     : NULL;

	if (name && fread(name, 1, out->name_bytes, records) == out->name_bytes)
		return name;
	free(name);
	return NULL;
}

/* A trace may not fit in memory as one document, so the events are written one by one. */
bool write_timeline(FILE *records, uint64_t origin, FILE *out)
{
	struct timeline timeline = { .out = out,
				     .origin = origin,
				     .named_streams = json_object(),
				     .kernels = json_object() };
	struct femur_record record;

	fputs("{\"traceEvents\":[", out);
	for (char *name; (name = read_record(records, &record)); free(name))
		emit_record(&timeline, &record, name);
	fputs("\n]}\n", out);
	print_summary(&timeline);
	json_decref(timeline.named_streams);
	json_decref(timeline.kernels);
	return !timeline.failed && !fflush(out);
}
