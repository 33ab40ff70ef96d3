/* The files that make up a program. */
#ifndef FEMUR_CLI_FILES_H
#define FEMUR_CLI_FILES_H

#include <gelf.h>
#include <limits.h>
#include <stdbool.h>

/* As a shell would, and then in the current folder, where a library may be. */
bool locate_program(const char *name, char out_path[PATH_MAX]);

/* The path is NULL for a library that is not found. */
typedef void library_visitor(const char *name, const char *path, void *context);

/* Those that would be loaded in this environment. None of their code runs. */
void visit_libraries(const char *program, library_visitor *visit, void *context);

/* NULL if it cannot be read, or is no ELF file. The caller ends it with elf_end. */
Elf *elf_file_open(const char *path);

/* NULL if there is no such section. */
Elf_Data *elf_file_find(Elf *elf, const char *name, GElf_Shdr *out_header);

#endif
