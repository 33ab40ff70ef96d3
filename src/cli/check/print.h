/* Turns the reports of checked processes into text on stderr, each distinct fault once. */
#ifndef FEMUR_CLI_CHECK_PRINT_H
#define FEMUR_CLI_CHECK_PRINT_H

#include <stddef.h>

/* Takes the whole reports among the bytes, and returns how many bytes those are. */
size_t print_reports(const char *bytes, size_t size);
size_t print_fault_count(void);

#endif
