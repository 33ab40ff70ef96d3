/* Turns an address in an ELF file, for the host or for a GPU, into a symbol or a source line. */
#ifndef FEMUR_CLI_CHECK_SOURCE_H
#define FEMUR_CLI_CHECK_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

struct line {
	/* This string lasts as long as the process. */
	const char *file;
	int number;
	/* True if the line and all of its inlined callers are in the system's headers. */
	bool in_system_header;
};

/* Returns false if the file has no line for the address. */
bool source_find_line(const char *path, uint64_t address, struct line *out_line);
/*
 * Returns the demangled name of the symbol that covers the address, or NULL. The caller frees it.
 */
char *source_find_symbol(const char *path, uint64_t address, uint64_t *out_offset);

#endif
