/* Turns the reports of checked processes into text on stderr, each distinct fault once. */
#ifndef FEMUR_CLI_CHECK_PRINT_H
#define FEMUR_CLI_CHECK_PRINT_H

#include <stddef.h>

/* Prints the complete reports among the bytes, and returns the number of bytes that they take. */
size_t print_reports(const char *bytes, size_t size);
size_t print_fault_count(void);

#endif
