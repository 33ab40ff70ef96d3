/* The host's side of printf and assert in kernels. Only the hostcall thread uses it. */
#ifndef FEMUR_STREAM_PRINTF_H
#define FEMUR_STREAM_PRINTF_H

#include <stdint.h>
#include <stdio.h>

/* Takes one lane's piece of a message and writes the answer into it. The last piece prints. */
void femur_printf_receive(uint64_t slot[8]);

/*
 * Prints a format and its arguments: a word for each number, and each string in place, padded to
 * whole words. Stops where the arguments run out. Returns what printf would.
 */
int femur_printf_format(FILE *stream, const uint64_t *words, size_t count);

#endif
