/* The file of faults that the user does not want reported. */
#ifndef FEMUR_CLI_CHECK_SUPPRESSIONS_H
#define FEMUR_CLI_CHECK_SUPPRESSIONS_H

#include <stdbool.h>

/* If the file cannot be read or has a bad line, this says so on stderr and returns false. */
bool suppressions_read(const char *path);
bool suppressions_match(const char *report);

#endif
