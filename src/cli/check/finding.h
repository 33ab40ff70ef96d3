/* Turns one report of a checked process, in the format of wire.h, into text or JSON. */
#ifndef FEMUR_CLI_CHECK_FINDING_H
#define FEMUR_CLI_CHECK_FINDING_H

#include <jansson.h>
#include <stdbool.h>

/* Returns the end of the report that starts at `report`, or NULL if it is not yet complete. */
const char *finding_end(const char *report, const char *limit);
const char *finding_kind(const char *report);

/* Remembers the report's kind, access and place, and returns whether they are new. */
bool finding_is_new(const char *report);
/*
 * Returns whether the shell's pattern matches the report's first line, a kernel that it names, its
 * first place, or a function or a library on the stack there.
 */
bool finding_matches(const char *report, const char *pattern);

/* Returns the whole text, which the caller frees, or NULL if memory runs out. */
char *finding_text(const char *report);
json_t *finding_json(const char *report);

#endif
