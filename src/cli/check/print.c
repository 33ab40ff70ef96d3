#include "print.h"

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/source.h"
#include "softgpu/check/wire.h"
#include "util/compiler.h"

#define MOST_FRAMES 64

static void *seen;
static size_t fault_count;

static const char *next_field(const char *field)
{
	return field + strlen(field) + 1;
}

static void print_place(FILE *out, const char *field)
{
	struct frame frames[MOST_FRAMES];
	size_t count = 0;

	do
		frames[count++] = source_read_frame(field + 1);
	while (*(field = next_field(field)) == WIRE_CALLER && count < MOST_FRAMES);
	source_print_place(out, frames, count);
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
		struct frame frame = source_read_frame(field + 1);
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
