/* Edits environment variables that are lists, such as LD_AUDIT. */
#ifndef FEMUR_CLI_VARIABLES_H
#define FEMUR_CLI_VARIABLES_H

#include <stdbool.h>

/* The audit library that puts a process on Femur. */
#define REDIRECTOR "libfemur-redirect.so"

bool variable_mentions(const char *variable, const char *text);
/* Appends an entry to a list with colons, unless an outer `femur run` has done so. */
bool variable_append(const char *variable, const char *entry);
/* Removes a library from a list, in whatever folder it is. `separators` split the list. */
bool variable_remove_library(const char *variable, const char *separators, const char *name);

#endif
