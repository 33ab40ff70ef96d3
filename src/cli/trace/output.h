/* The file that `femur trace` writes. An older file of its name stays until the new one is whole.
 */
#ifndef FEMUR_CLI_TRACE_OUTPUT_H
#define FEMUR_CLI_TRACE_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct output {
	FILE *file;
	/* The file is written as `draft`, and renamed to `path`. A pipe or a device has no draft.
	 */
	char path[PATH_MAX], draft[PATH_MAX + 32];
};

/*
 * The name "-" stands for standard output, which then belongs to the trace alone: whatever else is
 * written there goes to standard error. These two set errno when they fail.
 */
bool output_open(struct output *output, const char *name);
bool output_commit(struct output *output);
void output_discard(struct output *output);

#endif
