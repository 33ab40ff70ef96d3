#include "print.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "softgpu/check/wire.h"
#include "source.h"
#include "util/compiler.h"

struct frame {
	uint64_t address;
	const char *path;
};

static void *seen;
static size_t fault_count;

static const char *next_field(const char *field)
{
	return field + strlen(field) + 1;
}

static struct frame frame_in(const char *field)
{
	char *end;
	uint64_t address = strtoull(field + 1, &end, 16);

	return (struct frame){ address, end + (*end == ' ') };
}

/* Returns whether the file is a runtime or the C library, whose frames a report never names. */
static bool is_runtime_library(const char *path)
{
	static const char *const names[] = { "/libfemur", "/libamdhip64", "/libomptarget",
					     "/libomp.",  "/libc.so",	  "/libhsa-runtime" };
	const char *name = strrchr(path, '/');

	for (size_t i = 0; name && i < COUNT_OF(names); i++) {
		if (!strncmp(name, names[i], strlen(names[i])))
			return true;
	}
	return false;
}

static void print_without_line(FILE *out, struct frame frame)
{
	uint64_t offset;
	char *symbol = source_find_symbol(frame.path, frame.address, &offset);

	if (symbol)
		fprintf(out, "%s+%#" PRIx64, symbol, offset);
	else
		fprintf(out, "%s+%#" PRIx64, frame.path, frame.address);
	free(symbol);
}

/*
 * Prints the innermost frame that has a line in the user's source. If none has, it prints the
 * innermost frame outside the runtime libraries.
 */
static void print_place(FILE *out, const char *field)
{
	struct frame first = { 0 };
	struct line line;

	do {
		struct frame frame = frame_in(field);

		if (is_runtime_library(frame.path))
			continue;
		if (source_find_line(frame.path, frame.address, &line) && !line.in_system_header) {
			first = frame;
			break;
		}
		if (!first.path)
			first = frame;
	} while (*(field = next_field(field)) == WIRE_CALLER);

	if (!first.path)
		fputs("a place in the runtime", out);
	else if (source_find_line(first.path, first.address, &line))
		fprintf(out, "%s:%d", line.file, line.number);
	else
		print_without_line(out, first);
}

static void print_field(FILE *out, const char *field)
{
	if (*field == WIRE_KIND || *field == WIRE_RACE) {
		fprintf(out, "femur: %s: ", field + 1);
	} else if (*field == WIRE_TEXT) {
		fputs(field + 1, out);
	} else if (*field == WIRE_PLACE) {
		print_place(out, field);
	} else if (*field == WIRE_SYMBOL) {
		struct frame frame = frame_in(field);
		char *name = source_find_symbol(frame.path, frame.address, &(uint64_t){ 0 });

		fputs(name ? name : "a kernel that is unloaded", out);
		free(name);
	}
}

/*
 * Returns the report's kind and its Nth place, counted from 1, or the whole report if `place` is 0.
 * Returns NULL if memory runs out.
 */
static char *text_of(const char *report, int place)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);
	int places = 0;

	for (const char *field = report; out && *field != WIRE_END; field = next_field(field)) {
		if (!place || field == report || (*field == WIRE_PLACE && ++places == place))
			print_field(out, field);
	}
	if (out)
		fclose(out);
	return text;
}

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Remembers the place, and says whether it is new for the report's kind. */
static bool is_new(const char *report, int place)
{
	char *key = text_of(report, place);
	char **known = key ? tsearch(key, &seen, compare) : NULL;

	if (known && *known == key)
		return true;
	free(key);
	return !known;
}

static void print_report(const char *report)
{
	bool is_distinct = is_new(report, 1);
	char *text;

	if (*report == WIRE_RACE)
		is_distinct |= is_new(report, 2);
	if (!is_distinct)
		return;
	fault_count++;
	text = text_of(report, 0);
	fprintf(stderr, "%s\n", text ? text : "femur: out of memory for a report");
	free(text);
}

size_t print_reports(const char *bytes, size_t size)
{
	const char *report = bytes, *end = bytes + size;

	for (const char *field = bytes; memchr(field, 0, end - field); field = next_field(field)) {
		if (*field == WIRE_END) {
			print_report(report);
			report = next_field(field);
		}
	}
	return report - bytes;
}

size_t print_fault_count(void)
{
	return fault_count;
}
