#include "verdict.h"

#include <stdarg.h>
#include <stdlib.h>

#include "cli/json.h"
#include "cli/program.h"
#include "finding.h"
#include "suppressions.h"
#include "util/compiler.h"

enum {
	EXIT_FAULTS = 66
};

static const char *const check_names[] = {
#define X(name, words) [name] = (words),
	WIRE_CHECKS(X)
#undef X
};

/* The text goes to stderr, unless JSON does, and to the user's file unless that gets JSON. */
static FILE *text_files[2], *json_file, *user_file;
static json_t *faults, *gaps;
static size_t fault_count, gap_count, suppressed_count;

bool verdict_open(bool json, const char *path)
{
	if (path && !(user_file = strcmp(path, "-") != 0 ? fopen(path, "we") : stdout)) {
		fprintf(stderr, "femur: cannot write \"%s\": %s\n", path, strerror(errno));
		return false;
	}
	json_file = json ? user_file ?: stderr : NULL;
	text_files[0] = json_file == stderr ? NULL : stderr;
	text_files[1] = json ? NULL : user_file;
	faults = json_array();
	gaps = json_array();
	return true;
}

__attribute__((format(printf, 1, 2))) static void print(const char *format, ...)
{
	for (size_t i = 0; i < COUNT_OF(text_files); i++) {
		va_list arguments;

		va_start(arguments, format);
		if (text_files[i])
			vfprintf(text_files[i], format, arguments);
		va_end(arguments);
	}
}

static void take_report(const char *report)
{
	const bool is_gap = !strcmp(finding_kind(report), WIRE_NOT_CHECKED);
	char *text;

	/* A suppressed report must not hide another that has the same line. */
	if (suppressions_match(report)) {
		suppressed_count++;
		return;
	}
	if (!finding_is_new(report))
		return;
	++*(is_gap ? &gap_count : &fault_count);
	text = finding_text(report);
	print("%s\n", text ? text : "femur: out of memory for a report");
	free(text);
	if (json_file)
		json_array_append_new(is_gap ? gaps : faults, finding_json(report));
}

size_t verdict_take_reports(const char *bytes, size_t size)
{
	const char *report = bytes;

	for (const char *end; (end = finding_end(report, bytes + size)); report = end)
		take_report(report);
	return report - bytes;
}

size_t verdict_fault_count(void)
{
	return fault_count;
}

void verdict_add_gap(const char *reason, const char *detail)
{
	gap_count++;
	print("femur: " WIRE_NOT_CHECKED ": %s: %s\n", reason, detail);
	json_array_append_new(gaps, json_pack("{sssosns[]}", "kind", WIRE_NOT_CHECKED, "text",
					      json_sprintf("%s: %s", reason, detail), "kernel",
					      "places"));
}

static const char *plural(unsigned long long count)
{
	return count == 1 ? "" : "s";
}

static void print_last_line(const struct wire_totals *totals)
{
	const char *separator = "; switched off: ";

	if (gap_count)
		print("femur: the check is incomplete; ");
	else
		print("femur: ");
	print("%zu fault%s found in %llu kernel%s", fault_count, plural(fault_count),
	      totals->kernels, plural(totals->kernels));
	if (suppressed_count)
		print("; %zu suppressed", suppressed_count);
	for (size_t i = 0; i < COUNT_OF(check_names); i++) {
		if (totals->switched_off >> i & 1) {
			print("%s%s", separator, check_names[i]);
			separator = ", ";
		}
	}
	print("\n");
}

static bool print_document(const struct wire_totals *totals)
{
	json_t *switched_off = json_array(), *document;
	bool printed;

	for (size_t i = 0; i < COUNT_OF(check_names); i++) {
		if (totals->switched_off >> i & 1)
			json_array_append_new(switched_off, json_text(check_names[i]));
	}
	document = json_pack("{sssIsososIso}", "verdict",
			     fault_count ? "faults"
			     : gap_count ? "incomplete"
					 : "clean",
			     "kernels", (json_int_t)totals->kernels, "faults", faults,
			     "not_checked", gaps, "suppressed", (json_int_t)suppressed_count,
			     "switched_off", switched_off);
	printed = !json_dumpf(document, json_file, JSON_INDENT(2)) && fputc('\n', json_file) != EOF;
	json_decref(document);
	return printed;
}

int verdict_close(const struct wire_totals *totals)
{
	bool written;

	if (totals->lost_report)
		verdict_add_gap("a report could not be written to the temporary folder",
				strerror(totals->lost_report));
	print_last_line(totals);
	written = (!json_file || print_document(totals)) &&
		  (!user_file || (!fflush(user_file) && !ferror(user_file)));
	if (!written)
		perror("femur: cannot write the report");
	return fault_count ? EXIT_FAULTS : gap_count || !written ? EXIT_USAGE : 0;
}
