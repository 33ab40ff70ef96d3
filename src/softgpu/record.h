/* The log of every packet and driver call. docs/reference/strict.md has its format. */
#ifndef SOFTGPU_RECORD_H
#define SOFTGPU_RECORD_H

#include <stdio.h>

#include "types.h"

/* NULL unless the log is switched on. It does not change once the driver is open. */
extern FILE *record_file;

/* Opens the log if one was asked for. If that fails, reports why and returns false. */
bool record_open(void);

INLINE bool record_is_on(void)
{
	return __builtin_expect(record_file != NULL, false);
}

void record_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
