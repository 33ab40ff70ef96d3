/* `femur doctor`: its findings, as text or JSON. */
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "cli/doctor/doctor.h"
#include "cli/machine.h"
#include "cli/program.h"

static json_t *findings;
static bool has_error;

__attribute__((format(printf, 1, 0))) static json_t *format_text(const char *format,
								 va_list arguments)
{
	char *text;

	if (vasprintf(&text, format, arguments) < 0)
		return NULL;

	json_t *string = json_text(text);

	free(text);
	return string;
}

void add_finding(enum severity severity, const char *subject, const char *format, ...)
{
	static const char *const names[] = { "ok", "warning", "error" };
	va_list arguments;

	va_start(arguments, format);
	json_array_append_new(findings, json_pack("{ss ss so sn}", "severity", names[severity],
						  "subject", subject, "message",
						  format_text(format, arguments), "advice"));
	va_end(arguments);
	has_error |= severity == ERROR;
}

void add_advice(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	json_object_set_new(json_array_get(findings, json_array_size(findings) - 1), "advice",
			    format_text(format, arguments));
	va_end(arguments);
}

static void print_finding(const json_t *finding)
{
	const char *advice = json_string_value(json_object_get(finding, "advice"));

	printf("%-8s %-10s %s\n", json_string_value(json_object_get(finding, "severity")),
	       json_string_value(json_object_get(finding, "subject")),
	       json_string_value(json_object_get(finding, "message")));
	if (advice)
		printf("%19s %s\n", "to do:", advice);
}

/*
 * argv[0] is this helper's path in Femur's library folder. The output format follows, and perhaps a
 * program.
 */
int main(int argc, char **argv)
{
	findings = json_array();
	examine_machine();
	if (argc > 2)
		examine_program(argv[2], dirname(argv[0]));
	if (argc > 1 && !strcmp(argv[1], "json")) {
		json_t *document = describe_machine();

		json_object_set_new(document, "findings", findings);
		return print_json(document) || has_error;
	}
	for (size_t i = 0; i < json_array_size(findings); i++)
		print_finding(json_array_get(findings, i));
	return finish_output() || has_error;
}
