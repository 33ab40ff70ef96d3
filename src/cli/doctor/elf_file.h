/* What the doctor reads in a program or a library. */
#ifndef FEMUR_CLI_DOCTOR_ELF_FILE_H
#define FEMUR_CLI_DOCTOR_ELF_FILE_H

#include <jansson.h>

#include "cli/files.h"
#include "module/bundle.h"

/* Its data is NULL if there is no such section. */
struct femur_bytes elf_file_section(Elf *elf, const char *name);

/* The names that it defines for the dynamic loader, as the keys of an object. */
json_t *elf_file_exports(Elf *elf);
/* An object that gives, for each versioned symbol that it must have, the library's name. */
json_t *elf_file_imports(Elf *elf);

#endif
