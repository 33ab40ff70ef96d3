/*
 * Describes the machine, as a bug report needs it. This also works if the runtime has failed to
 * start.
 */
#ifndef FEMUR_CLI_MACHINE_H
#define FEMUR_CLI_MACHINE_H

#include "cli/json.h"

/* Returns an object with the keys "versions", "variables" and "devices". */
json_t *describe_machine(void);
/* Prints such an object as text. */
void print_machine(json_t *machine);

#endif
