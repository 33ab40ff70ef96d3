/* The host's side of printf and assert in kernels. */
#ifndef FEMUR_HOSTCALL_PRINTF_H
#define FEMUR_HOSTCALL_PRINTF_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "util/compiler.h"

/*
 * Receives one lane's piece of a hostcall message, and writes the reply into the slot. The last
 * piece prints the message. Returns true if it came from a failed assert. Only the server thread
 * may call this.
 */
bool femur_printf_receive(uint64_t slot[8]);

/*
 * Prints a message that holds a format and its arguments. A number takes one word, and a string is
 * stored inline and padded to whole words. Printing stops where the arguments run out. Returns what
 * printf would.
 */
FEMUR_API int femur_printf_format(FILE *stream, const uint64_t *words, size_t count);

/*
 * Writes a character for each argument of the format: '4' or '8' for a number of that size, and 's'
 * for a string.
 */
FEMUR_API void femur_printf_list_arguments(const char *format, char *out_kinds);

#endif
