/* The host's side of printf and assert in kernels. */
#ifndef FEMUR_HOSTCALL_PRINTF_H
#define FEMUR_HOSTCALL_PRINTF_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "util/compiler.h"

/*
 * Takes one lane's piece of a hostcall message, and writes the answer into it. The last piece
 * prints. True if that was the message of a failed assert. For one thread only.
 */
bool femur_printf_receive(uint64_t slot[8]);

/*
 * Prints a format and its arguments: a word for each number, and each string in place, padded to
 * whole words. Stops where the arguments run out. Returns what printf would.
 */
FEMUR_API int femur_printf_format(FILE *stream, const uint64_t *words, size_t count);

/* Writes 4 or 8 for each number that a format takes, by its size, and s for each string. */
FEMUR_API void femur_printf_list_arguments(const char *format, char *out_kinds);

#endif
