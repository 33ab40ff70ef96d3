/* Turns records into a timeline and a summary. */
#ifndef FEMUR_CLI_TRACE_TIMELINE_H
#define FEMUR_CLI_TRACE_TIMELINE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Writes Chrome's Trace Event Format, with times from `origin` on, and the summary to stderr. */
bool write_timeline(FILE *records, uint64_t origin, FILE *out);

#endif
