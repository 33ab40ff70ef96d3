/* Prints each distinct finding once, and at the end the verdict. */
#ifndef FEMUR_CLI_CHECK_VERDICT_H
#define FEMUR_CLI_CHECK_VERDICT_H

#include <stdbool.h>
#include <stddef.h>

#include "softgpu/check/wire.h"

/* `path` is NULL, or the user's output file. If that cannot be made, this says so and fails. */
bool verdict_open(bool json, const char *path);
/* Takes the complete reports among the bytes, and returns the number of bytes that they fill. */
size_t verdict_take_reports(const char *bytes, size_t size);
size_t verdict_fault_count(void);
/* Records that a part of the program has not been checked, for that reason. */
void verdict_add_gap(const char *reason, const char *detail);
/* Prints the verdict. Returns the status to exit with, or 0 if the program's own is to be used. */
int verdict_close(const struct wire_totals *totals);

#endif
