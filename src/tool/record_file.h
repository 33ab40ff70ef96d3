/* Appends the records of this process to the file that tool/record.h describes. */
#ifndef FEMUR_TOOL_RECORD_FILE_H
#define FEMUR_TOOL_RECORD_FILE_H

#include "tool/record.h"

/* Sets errno if it fails. */
bool femur_records_open(const char *path);

/* Appends the record, with that member of its union. */
#define FEMUR_RECORD_APPEND(record, member) \
	femur_record_append(record, &(record)->member, sizeof((record)->member))
void femur_record_append(const struct femur_record *record, const void *details, size_t bytes);

/*
 * Returns true once it has been told that the process has written the text of that name. It may
 * forget, so that its memory is bounded.
 */
bool femur_record_has_name(uint64_t name);
void femur_record_add_name(uint64_t name, const char *text);

#endif
