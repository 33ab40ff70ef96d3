#include "util/status.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "util/env.h"

#define LEVEL_OF_TOPICS 3

static FILE *log_file; /* It is opened before the log is first turned on. */
static _Atomic bool is_on;
static _Atomic unsigned topics;
static _Thread_local unsigned reasons_given;

/* As in AMD's runtime, each process has a file of its own. */
static FILE *open_log(void)
{
	const char *name = secure_getenv("AMD_LOG_LEVEL_FILE");
	char *path;

	if (!name || !*name || asprintf(&path, "%s_%d", name, getpid()) < 0)
		return stderr;

	FILE *file = fopen(path, "ae");

	if (file)
		setvbuf(file, NULL, _IONBF, 0);
	else
		fprintf(stderr, "femur: cannot write the log to %s: %s\n", path, strerror(errno));
	free(path);
	return file ?: stderr;
}

static void open_log_once(void)
{
	log_file = open_log();
}

static void set_switch(size_t level, unsigned mask)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (level)
		pthread_once(&once, open_log_once);
	topics = level >= LEVEL_OF_TOPICS ? mask : 0;
	is_on = level;
}

static void read_log_switch(void)
{
	const long level = femur_env_number("AMD_LOG_LEVEL", 0, INT32_MAX, 0);
	const bool on = femur_env_flag("FEMUR_LOG", false);

	set_switch(level ?: on, level >= LEVEL_OF_TOPICS
					? femur_env_number("AMD_LOG_MASK", -1, UINT32_MAX, -1)
					: 0);
}

/* Prints with one write, so that the lines of threads and of MPI ranks stay whole. */
__attribute__((format(printf, 2, 0))) static void print_line(FILE *file, const char *format,
							     va_list arguments)
{
	char line[2048];

	vsnprintf(line, sizeof(line), format, arguments);
	fprintf(file, "femur: %s\n", line);
}

bool femur_logging(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_log_switch);
	return is_on;
}

/* The variables are read first, so that they do not override this later. */
void femur_log_set(size_t level, unsigned mask)
{
	femur_logging();
	set_switch(level, mask);
}

bool femur_logs(enum femur_log_topic topic)
{
	return femur_logging() && topics & topic;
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
	print_line(log_file, format, arguments);
	va_end(arguments);
}

void femur_log_reason(const char *format, ...)
{
	va_list arguments;

	if (!femur_logging())
		return;
	reasons_given++;
	va_start(arguments, format);
	print_line(log_file, format, arguments);
	va_end(arguments);
}

void femur_warn(const char *format, ...)
{
	va_list arguments;

	reasons_given++;
	va_start(arguments, format);
	print_line(stderr, format, arguments);
	va_end(arguments);
}
