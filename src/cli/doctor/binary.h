/* Checks one program or library against Femur's libraries and the devices. */
#ifndef FEMUR_CLI_DOCTOR_BINARY_H
#define FEMUR_CLI_DOCTOR_BINARY_H

#include "cli/doctor/elf_file.h"

#define HIP_LIBRARY "libamdhip64.so"
#define OPENMP_LIBRARY "libomptarget.so"
#define GCC_LIBRARY "libgomp.so"
/* GCC lists a binary's target regions in this section. */
#define GCC_REGIONS ".gnu.offload_funcs"

/* `runtimes` maps the name of each of Femur's libraries to its exports. */
void examine_imports(Elf *elf, const char *name, const json_t *runtimes);
void examine_gpu_code(Elf *elf, const char *path, const char *name);

#endif
