/* Finds and opens a program and its libraries. */
#ifndef FEMUR_CLI_FILES_H
#define FEMUR_CLI_FILES_H

#include <gelf.h>
#include <limits.h>
#include <stdbool.h>

/*
 * Searches the PATH as a shell would. It then tries the current folder, since the name may be that
 * of a library.
 */
bool locate_program(const char *name, char out_path[PATH_MAX]);

/* The path is NULL for a library that is not found. */
typedef void library_visitor(const char *name, const char *path, void *context);

/* Visits the libraries that the program would load in this environment. None of their code runs. */
void visit_libraries(const char *program, library_visitor *visit, void *context);

/*
 * Returns NULL if the file cannot be read or is not ELF. The caller frees the result with elf_end.
 */
Elf *elf_file_open(const char *path);

/* Returns the data of the section with that name, or NULL if there is none. */
Elf_Data *elf_file_find(Elf *elf, const char *name, GElf_Shdr *out_header);

#endif
