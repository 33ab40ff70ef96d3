/* From an address in an ELF file, for the host or for a GPU, to a symbol or a line. */
#ifndef FEMUR_CLI_CHECK_SOURCE_H
#define FEMUR_CLI_CHECK_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

struct line {
	const char *file; /* It lasts as long as the process. */
	int number;
	/* Whether all the code there, inlined callers included, is in the system's headers. */
	bool of_system;
};

/* False if the file does not say. */
bool source_find_line(const char *path, uint64_t address, struct line *out_line);
/* The demangled name of what holds the address, which the caller frees; or NULL. */
char *source_find_symbol(const char *path, uint64_t address, uint64_t *out_offset);

#endif
