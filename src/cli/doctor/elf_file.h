/* What the doctor reads in a program or a library. */
#ifndef FEMUR_CLI_DOCTOR_ELF_FILE_H
#define FEMUR_CLI_DOCTOR_ELF_FILE_H

#include <jansson.h>

#include "cli/files.h"
#include "module/bundle.h"

/* Returns the bytes of a section. Their `data` is NULL if there is no such section. */
struct femur_bytes elf_file_section(Elf *elf, const char *name);

/* Returns an object that maps each versioned symbol that the file defines to its version. */
json_t *elf_file_exports(Elf *elf);
/* Returns an object that maps each versioned symbol that the file needs to [library, version]. */
json_t *elf_file_imports(Elf *elf);

#endif
