#include "finding.h"

#include <fnmatch.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/json.h"
#include "cli/source.h"
#include "softgpu/check/wire.h"

#define MOST_FRAMES 64

static const char *next_field(const char *field)
{
	return field + strlen(field) + 1;
}

#define FOR_FIELDS(field, report) \
	for (const char *field = (report); *field != WIRE_END; field = next_field(field))

const char *finding_end(const char *report, const char *limit)
{
	for (const char *field = report; memchr(field, 0, limit - field);
	     field = next_field(field)) {
		if (*field == WIRE_END)
			return next_field(field);
	}
	return NULL;
}

const char *finding_kind(const char *report)
{
	return report + 1;
}

static char *symbol_of(const char *field)
{
	const struct frame frame = source_read_frame(field + 1);

	return source_find_symbol(frame.path, frame.address, &(uint64_t){ 0 });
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
		char *name = symbol_of(field);

		fputs(name ? name : "a kernel that is unloaded", out);
		free(name);
	}
}

/* Returns the text of the fields from `first` up to `end`, or NULL if memory runs out. */
static char *text_between(const char *first, const char *end)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	for (const char *field = first; out && field != end && *field != WIRE_END;
	     field = next_field(field))
		print_field(out, field);
	if (out)
		fclose(out);
	return text;
}

static char *text_of(const char *field)
{
	return text_between(field, next_field(field));
}

char *finding_text(const char *report)
{
	return text_between(report, NULL);
}

/* Returns the report's Nth field of that type, counted from 0, or NULL. */
static const char *find_field(const char *report, enum wire_field type, int index)
{
	FOR_FIELDS(field, report)
	{
		if (*field == (char)type && !index--)
			return field;
	}
	return NULL;
}

static int compare(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool is_new_at(const char *report, int index)
{
	static void *seen;
	const char *access = find_field(report, WIRE_ACCESS, 0);
	const char *field = find_field(report, WIRE_PLACE, index);
	char *place = field ? text_of(field) : NULL, *key, **known = NULL;

	if (asprintf(&key, "%s, %s, %s", report, access ?: "", place ?: "") < 0)
		key = NULL;
	free(place);
	if (key && (known = tsearch(key, &seen, compare)) && *known == key)
		return true;
	free(key);
	return !known;
}

bool finding_is_new(const char *report)
{
	const bool is_new = is_new_at(report, 0);

	return (*report == WIRE_RACE && is_new_at(report, 1)) || is_new;
}

/* This frees the text. */
static bool first_line_matches(char *text, const char *pattern)
{
	bool matches = false;

	if (text) {
		text[strcspn(text, "\n")] = '\0';
		matches = !fnmatch(pattern, text, 0);
	}
	free(text);
	return matches;
}

bool finding_matches(const char *report, const char *pattern)
{
	const char *place = find_field(report, WIRE_PLACE, 0);

	if (first_line_matches(text_between(next_field(report), NULL), pattern) ||
	    (place && first_line_matches(text_of(place), pattern)))
		return true;
	for (const char *frame = place; frame && (frame == place || *frame == WIRE_CALLER);
	     frame = next_field(frame)) {
		if (!fnmatch(pattern, basename(source_read_frame(frame + 1).path), 0) ||
		    first_line_matches(symbol_of(frame), pattern))
			return true;
	}
	FOR_FIELDS(field, report)
	{
		if (*field == WIRE_SYMBOL && first_line_matches(symbol_of(field), pattern))
			return true;
	}
	return false;
}

/* This frees the text. */
static json_t *json_taking(char *text)
{
	json_t *string = json_text(text);

	free(text);
	return string;
}

/* A place is printed as a file and a line, if it has those. */
static json_t *json_place(const char *field)
{
	char *text = text_of(field), *colon = text ? strrchr(text, ':') : NULL, *end = NULL;
	const long line = colon ? strtol(colon + 1, &end, 10) : 0;

	if (!line || *end)
		return json_pack("{so}", "code", json_taking(text));
	*colon = '\0';
	return json_pack("{sosI}", "file", json_taking(text), "line", (json_int_t)line);
}

/* Adds the block and the thread, if the field has them. */
static void add_thread(json_t *object, const char *field)
{
	json_int_t numbers[6];
	char *end = (char *)field;

	if (strncmp(field + 1, WIRE_BLOCK, strlen(WIRE_BLOCK)) != 0 ||
	    json_object_get(object, "block"))
		return;
	for (int i = 0; i < 6; i++)
		numbers[i] = strtoll(end + strcspn(end, "0123456789"), &end, 10);
	json_object_set_new(object, "block",
			    json_pack("[III]", numbers[0], numbers[1], numbers[2]));
	json_object_set_new(object, "thread",
			    json_pack("[III]", numbers[3], numbers[4], numbers[5]));
}

json_t *finding_json(const char *report)
{
	const char *kernel = find_field(report, WIRE_SYMBOL, 0);
	json_t *places = json_array();
	json_t *object =
		json_pack("{sosososO}", "kind", json_text(finding_kind(report)), "text",
			  json_taking(text_between(next_field(report), NULL)), "kernel",
			  json_taking(kernel ? symbol_of(kernel) : NULL), "places", places);

	FOR_FIELDS(field, report)
	{
		if (*field == WIRE_PLACE)
			json_array_append_new(places, json_place(field));
		else if (*field == WIRE_TEXT)
			add_thread(object, field);
	}
	json_decref(places);
	return object;
}
