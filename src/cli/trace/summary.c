#include "cli/trace/summary.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/source.h"
#include "cli/trace/map.h"
#include "util/compiler.h"

#define MOST_ROWS 10
#define LONG_NAME 60
/* A line of the program is pointed out once it has been wasteful this often. */
#define LEAST_WASTES 10
#define MOST_SITE_FRAMES 8
/* Work is reported at most this far out of order, in practice. */
#define RECENT_INTERVALS 4096

/* The sums for one name. */
struct total {
	struct key key;
	const char *name;
	uint64_t count, nanoseconds, bytes;
};

struct interval {
	uint64_t begin, end;
};

struct gpu {
	struct key key; /* The minor part is the device's number. */
	uint64_t first, last;
	/* The busy time is this, up to `settled`, and then these intervals, sorted and apart. */
	uint64_t busy, settled;
	size_t count;
	struct interval recent[RECENT_INTERVALS];
};

struct waste {
	struct key key; /* An enum femur_record_effect, and the site. */
	const char *call;
	uint64_t count, nanoseconds;
	uint64_t frees_before; /* The number of frees at the site's last allocation, plus one. */
};

static size_t counts[FEMUR_RECORD_KINDS];
static struct map calls, kernels, copies, gpus, wastes;

static uint64_t length_of(const struct femur_record *record)
{
	return record->end - MIN(record->begin, record->end);
}

static struct total *add_to(struct map *totals, const struct event *event)
{
	struct total *total =
		map_get(totals, (struct key){ 0, event->record->name }, sizeof(*total));

	total->name = event->text;
	total->count++;
	total->nanoseconds += length_of(event->record);
	return total;
}

static void settle(struct gpu *gpu, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		gpu->busy += gpu->recent[i].end - gpu->recent[i].begin;
		gpu->settled = gpu->recent[i].end;
	}
	gpu->count -= count;
	memmove(gpu->recent, gpu->recent + count, gpu->count * sizeof(*gpu->recent));
}

/* Work on several streams overlaps, so the busy time is the length of a union of intervals. */
static void add_busy_time(const struct femur_record *record)
{
	struct gpu *gpu = map_get(&gpus, (struct key){ 0, record->work.device }, sizeof(*gpu));

	if (gpu->count == RECENT_INTERVALS)
		settle(gpu, RECENT_INTERVALS / 2);

	struct interval added = { MAX(record->begin, gpu->settled), record->end };
	size_t end = gpu->count, first;

	if (added.begin >= added.end)
		return;
	gpu->first = MIN(gpu->first ?: added.begin, added.begin);
	gpu->last = MAX(gpu->last, added.end);
	while (end && gpu->recent[end - 1].begin > added.end)
		end--;
	for (first = end; first && gpu->recent[first - 1].end >= added.begin; first--) {
		added.begin = MIN(added.begin, gpu->recent[first - 1].begin);
		added.end = MAX(added.end, gpu->recent[first - 1].end);
	}
	memmove(&gpu->recent[first + 1], &gpu->recent[end], (gpu->count - end) * sizeof(added));
	gpu->recent[first] = added;
	gpu->count += first + 1 - end;
}

/* An allocation counts as a waste if something has been freed since the same line last made one. */
static void add_wastes(const struct event *event)
{
	const struct femur_record *record = event->record;

	for (unsigned effect = FEMUR_COPIED_PAGEABLE; effect <= FEMUR_ALLOCATED; effect <<= 1) {
		if (!(record->call.effects & effect))
			continue;

		struct waste *waste =
			map_get(&wastes, (struct key){ effect, record->call.site }, sizeof(*waste));

		if (effect != FEMUR_ALLOCATED || waste->frees_before <= counts[FEMUR_RECORD_FREE]) {
			waste->count++;
			waste->nanoseconds += length_of(record);
		}
		waste->call = event->text;
		waste->frees_before = counts[FEMUR_RECORD_FREE] + 1;
	}
}

void summary_add(const struct event *event)
{
	const struct femur_record *record = event->record;

	counts[record->kind]++;
	if (record->kind == FEMUR_RECORD_CALL || record->kind == FEMUR_RECORD_CONSTRUCT)
		add_to(&calls, event);
	if (record->kind == FEMUR_RECORD_CALL)
		add_wastes(event);
	if (record->kind == FEMUR_RECORD_KERNEL)
		add_to(&kernels, event);
	if (record->kind == FEMUR_RECORD_COPY)
		add_to(&copies, event)->bytes += record->work.bytes;
	if (record->kind >= FEMUR_RECORD_KERNEL && record->kind != FEMUR_RECORD_BARRIER)
		add_busy_time(record);
}

static int longest_first(const void *left, const void *right)
{
	const struct total *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

/* A long name is shown without its parameters. The timeline has it whole. */
static int shown_length(const char *name)
{
	const int length = (int)strlen(name);

	for (int end = length, depth = 0; length > LONG_NAME && end--;) {
		depth += (name[end] == ')') - (name[end] == '(');
		if (!depth)
			return name[end] == '(' && end ? end : length;
	}
	return length;
}

static void print_top(FILE *out, const struct map *totals, const char *counted, const char *what)
{
	struct total **rows = (struct total **)map_sorted(totals, longest_first);
	double sum = 0;

	for (size_t i = 0; i < totals->count; i++)
		sum += (double)rows[i]->nanoseconds;
	if (totals->count)
		fprintf(out, "\n%6s %12s %9s %12s  %s\n", "Share", "Total ms", counted, "Mean us",
			what);
	for (size_t i = 0; i < MIN(totals->count, MOST_ROWS); i++) {
		const double time = (double)rows[i]->nanoseconds;

		fprintf(out, "%5.1f%% %12.3f %9" PRIu64 " %12.1f  %.*s\n", 100 * time / MAX(sum, 1),
			time / 1e6, rows[i]->count, time / 1e3 / (double)rows[i]->count,
			shown_length(rows[i]->name), rows[i]->name);
	}
	if (totals->count > MOST_ROWS)
		fprintf(out, "%42s  and %zu more\n", "", totals->count - MOST_ROWS);
	free(rows);
}

static void print_copies(FILE *out)
{
	struct total **rows = (struct total **)map_sorted(&copies, longest_first);

	if (copies.count)
		fprintf(out, "\n%19s %9s %12s  %s\n", "Bytes", "Copies", "Total ms", "Direction");
	for (struct total **row = rows; *row; row++)
		fprintf(out, "%19" PRIu64 " %9" PRIu64 " %12.3f  %s\n", (*row)->bytes,
			(*row)->count, (double)(*row)->nanoseconds / 1e6, (*row)->name);
	free(rows);
}

static void print_idle_times(FILE *out)
{
	struct gpu **rows = (struct gpu **)map_sorted(&gpus, NULL);

	for (struct gpu **row = rows; *row; row++) {
		struct gpu *gpu = *row;

		settle(gpu, gpu->count);

		const double span = (double)(gpu->last - gpu->first),
			     idle = span - (double)gpu->busy;

		fprintf(out,
			"%sDevice %" PRIu64
			" was idle for %.3f of the %.3f ms from its first work to its last (%.0f%%).\n",
			row == rows ? "\n" : "", gpu->key.minor, idle / 1e6, span / 1e6,
			100 * idle / MAX(span, 1));
	}
	free(rows);
}

static int costliest_first(const void *left, const void *right)
{
	const struct waste *a = *(void *const *)left, *b = *(void *const *)right;

	return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

static void print_site(FILE *out, uint64_t site)
{
	char *text = or_exit(strdup(reader_name(site))), *rest = text;
	struct frame frames[MOST_SITE_FRAMES];
	size_t count = 0;

	for (char *line; count < MOST_SITE_FRAMES && (line = strsep(&rest, "\n")) && *line;)
		frames[count++] = source_read_frame(line);
	source_print_place(out, frames, count);
	free(text);
}

static void print_wastes(FILE *out, enum femur_record_effect effect, const char *advice)
{
	struct waste **rows = (struct waste **)map_sorted(&wastes, costliest_first);
	size_t printed = 0;

	for (struct waste **row = rows; *row && printed < MOST_ROWS; row++) {
		const struct waste *waste = *row;

		if (waste->key.major != effect || waste->count < LEAST_WASTES)
			continue;
		if (!printed++)
			fprintf(out, "\n%s\n", advice);
		fprintf(out, "%9" PRIu64 " times, %.3f ms: %s at ", waste->count,
			(double)waste->nanoseconds / 1e6, waste->call);
		print_site(out, waste->key.minor);
		fputc('\n', out);
	}
	free(rows);
}

void summary_print(FILE *out)
{
	fprintf(out,
		"femur: traced %zu HIP calls, %zu OpenMP constructs, %zu kernels, %zu copies and %zu fills\n",
		counts[FEMUR_RECORD_CALL], counts[FEMUR_RECORD_CONSTRUCT],
		counts[FEMUR_RECORD_KERNEL], counts[FEMUR_RECORD_COPY], counts[FEMUR_RECORD_FILL]);
	print_top(out, &kernels, "Launches", "Kernel");
	print_top(out, &calls, "Calls", "Function or construct");
	print_copies(out);
	print_idle_times(out);
	print_wastes(
		out, FEMUR_COPIED_PAGEABLE,
		"These copies use pageable memory. Pinned memory (hipHostMalloc) lets them overlap other work.");
	print_wastes(out, FEMUR_WAITED_FOR_ONE_LAUNCH,
		     "These calls wait after a single launch. The GPU is idle until the next one.");
	print_wastes(
		out, FEMUR_ALLOCATED,
		"These calls allocate again after a free. Keep the memory, or use hipMallocAsync.");
}
