/* One program or library against Femur and the devices. */
#ifndef FEMUR_CLI_DOCTOR_BINARY_H
#define FEMUR_CLI_DOCTOR_BINARY_H

#include "cli/doctor/elf_file.h"

#define HIP_LIBRARY "libamdhip64.so"
#define OPENMP_LIBRARY "libomptarget.so"

/* `runtimes` gives the exports of Femur's libraries, by the name of each. */
void examine_imports(Elf *elf, const char *name, const json_t *runtimes);
void examine_gpu_code(Elf *elf, const char *name);

#endif
