#include "omp/llvm/report.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

atomic_uint offload_info_flags;

/* The compiler describes both a list item and a construct as ";name;name;line". */
static bool split(const char *text, char first[160], char second[160], int *line)
{
	return text && sscanf(text, ";%159[^;];%159[^;];%d", first, second, line) == 3 && *line;
}

struct offload_text offload_describe_item(const char *name)
{
	struct offload_text out = { "a variable (-g would name it)" };
	char variable[160], file[160];
	int line;

	if (split(name, variable, file, &line))
		snprintf(out.text, sizeof(out.text), "%s (%s:%d)", variable, basename(file), line);
	else if (name && *name != ';')
		snprintf(out.text, sizeof(out.text), "%s", name);
	return out;
}

struct offload_text offload_describe_location(const struct source_location *where)
{
	struct offload_text out = { "OpenMP" };
	char file[160], function[160];
	int line;

	if (where && split(where->text, file, function, &line))
		snprintf(out.text, sizeof(out.text), "%s:%d", basename(file), line);
	return out;
}

__attribute__((format(printf, 2, 0))) static void print_error(const struct source_location *where,
							      const char *format, va_list arguments)
{
	char reason[1024];

	vsnprintf(reason, sizeof(reason), format, arguments);
	fflush(NULL);
	femur_warn("%s: error: %s", offload_describe_location(where).text, reason);
}

void offload_terminate(const struct source_location *where, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_error(where, format, arguments);
	va_end(arguments);
	/* Exit handlers would wait for the locks and tasks that this thread holds. */
	_exit(EXIT_FAILURE);
}

void offload_abort(const struct source_location *where, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	print_error(where, format, arguments);
	va_end(arguments);
	abort();
}

void offload_check(const struct source_location *where, enum femur_status status, const char *what)
{
	if (status == FEMUR_NO_MEMORY)
		offload_terminate(where, "out of memory while %s", what);
	if (status >= FEMUR_FAULT_ADDRESS)
		offload_abort(where, "the device faulted while %s", what);
	if (status)
		offload_terminate(where, "%s failed; FEMUR_LOG=1 shows why", what);
}
