#include "record.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "config.h"
#include "host.h"

FILE *record_file;

bool record_open(void)
{
	/*
	 * The buffer holds any line, so each is one write and never mixes with another process's.
	 */
	static char buffer[1 << 16];
	const char *path = getenv(SOFTGPU_ENV_RECORD);

	if (!path || !*path)
		return true;
	record_file = fopen(path, "ae");
	if (record_file)
		setvbuf(record_file, buffer, _IOLBF, sizeof(buffer));
	else
		host_report("%s: cannot write %s: %s", SOFTGPU_ENV_RECORD, path, strerror(errno));
	return record_file;
}

void record_line(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	flockfile(record_file);
	vfprintf(record_file, format, arguments);
	fputc('\n', record_file);
	funlockfile(record_file);
	va_end(arguments);
}
