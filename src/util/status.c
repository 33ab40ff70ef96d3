#include "util/status.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/env.h"

static bool logging;
static _Thread_local unsigned reasons_given;

static void read_log_switch(void)
{
	logging = femur_env_flag("FEMUR_LOG", false);
}

/* Prints with one write, so that the lines of threads and of MPI ranks stay whole. */
__attribute__((format(printf, 1, 0))) static void print_line(const char *format, va_list arguments)
{
	char line[2048];

	vsnprintf(line, sizeof(line), format, arguments);
	fprintf(stderr, "femur: %s\n", line);
}

bool femur_logging(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_log_switch);
	return logging;
}

unsigned femur_reasons_given(void)
{
	return reasons_given;
}

void femur_log(const char *format, ...)
{
	va_list arguments;

	if (!femur_logging())
		return;
	va_start(arguments, format);
	print_line(format, arguments);
	va_end(arguments);
}

void femur_log_reason(const char *format, ...)
{
	va_list arguments;

	if (!femur_logging())
		return;
	reasons_given++;
	va_start(arguments, format);
	print_line(format, arguments);
	va_end(arguments);
}

void femur_warn(const char *format, ...)
{
	va_list arguments;

	reasons_given++;
	va_start(arguments, format);
	print_line(format, arguments);
	va_end(arguments);
}
