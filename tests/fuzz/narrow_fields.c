/* A wide field is no fault, and takes printf seconds. So the targets that print pass over it. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WIDEST_FIELD 10000

int __wrap_fprintf(FILE *stream, const char *format, ...);
int __wrap_fprintf(FILE *stream, const char *format, ...)
{
	va_list arguments, copy;
	int length = 0;

	va_start(arguments, format);
	va_copy(copy, arguments);
	if (!strchr(format, '*') ||
	    (labs(va_arg(copy, int)) < WIDEST_FIELD && va_arg(copy, int) < WIDEST_FIELD))
		length = vfprintf(stream, format, arguments);
	va_end(copy);
	va_end(arguments);
	return length;
}
