/* What `femur trace` prints at the end: where the time went, and the usual wastes. */
#ifndef FEMUR_CLI_TRACE_SUMMARY_H
#define FEMUR_CLI_TRACE_SUMMARY_H

#include <stdio.h>

#include "cli/trace/reader.h"

void summary_add(const struct event *event);
void summary_print(FILE *out);

#endif
