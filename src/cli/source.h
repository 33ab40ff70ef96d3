/* Turns an address in an ELF file, for the host or for a GPU, into a symbol or a source line. */
#ifndef FEMUR_CLI_SOURCE_H
#define FEMUR_CLI_SOURCE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct frame {
	uint64_t address;
	const char *path;
};

/* Reads text of the form "ADDRESS PATH", where the address is in hexadecimal. */
struct frame source_read_frame(const char *text);
/*
 * Prints the innermost frame that has a line in the user's source. If none has, it prints the
 * innermost frame outside the runtime libraries.
 */
void source_print_place(FILE *out, const struct frame *frames, size_t count);
/* Returns a kernel's or a function's name as its source has it, or NULL. The caller frees it. */
char *source_readable_name(const char *symbol);
/*
 * Returns the demangled name of the symbol that covers the address, or NULL. The caller frees it.
 */
char *source_find_symbol(const char *path, uint64_t address, uint64_t *out_offset);

#endif
