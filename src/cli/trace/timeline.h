/*
 * Writes events in Chrome's Trace Event Format. A trace may not fit in memory as one document, so
 * they are written one by one.
 */
#ifndef FEMUR_CLI_TRACE_TIMELINE_H
#define FEMUR_CLI_TRACE_TIMELINE_H

#include <stdio.h>

#include "cli/trace/reader.h"

/* Times count from now. */
void timeline_start(FILE *out);
void timeline_add(const struct event *event);
/* Makes a file a whole document, whose ending later events overwrite. A pipe is only flushed. */
void timeline_flush(void);
/* Returns false, with errno set, if anything could not be written. */
bool timeline_finish(void);

#endif
