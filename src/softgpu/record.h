/* The record of what the GPU and its driver were handed. See docs/reference/strict.md. */
#ifndef SOFTGPU_RECORD_H
#define SOFTGPU_RECORD_H

#include <stdio.h>

#include "types.h"

/* NULL unless a record was asked for. Constant once the driver is open. */
extern FILE *record_file;

/* False, once it has said why, if the file that was asked for cannot be written. */
bool record_open(void);

INLINE bool record_is_on(void)
{
	return __builtin_expect(record_file != NULL, false);
}

void record_line(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
