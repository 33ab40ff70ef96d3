/* Environment variables as people type them: any letter case, with spaces around. */
#ifndef FEMUR_UTIL_ENV_H
#define FEMUR_UTIL_ENV_H

#include <stdbool.h>
#include <stddef.h>

#include "util/compiler.h"

/*
 * These return `otherwise` if the variable is unset or empty. For a bad value they also print a
 * line on stderr.
 */
FEMUR_API bool femur_env_flag(const char *name, bool otherwise);
FEMUR_API long femur_env_number(const char *name, long least, long most, long otherwise);

/* Strips white space from both ends of `*length` characters. Returns the new start. */
FEMUR_API const char *femur_trim(const char *text, size_t *length);

#endif
