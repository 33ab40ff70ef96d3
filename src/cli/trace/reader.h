/* Reads the file of records while the traced processes write it, and frees what it has read. */
#ifndef FEMUR_CLI_TRACE_READER_H
#define FEMUR_CLI_TRACE_READER_H

#include "tool/record.h"

struct event {
	int process;
	const struct femur_record *record;
	/* The record's own text, or that of its name. A kernel's is demangled. */
	const char *text;
};

/* Prepares an empty file. Sets errno if it fails. */
bool reader_start(int file);
/* Passes on a part of the new records, each process's in order. Returns true if there are more. */
bool reader_read(void (*consume)(const struct event *event));
/* Returns the text of a name, which lasts as long as the process. */
const char *reader_name(uint64_t name);

#endif
