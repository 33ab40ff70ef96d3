/* What a bug report needs to say of the machine. The core need not have started well. */
#ifndef FEMUR_CLI_MACHINE_H
#define FEMUR_CLI_MACHINE_H

#include "cli/json.h"

/* An object with "versions", "variables" and "devices". */
json_t *describe_machine(void);
/* Prints such an object as text. */
void print_machine(json_t *machine);

#endif
