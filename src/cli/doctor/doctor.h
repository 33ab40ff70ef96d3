/* Between the parts of `femur doctor`. */
#ifndef FEMUR_CLI_DOCTOR_H
#define FEMUR_CLI_DOCTOR_H

#include <stdbool.h>

#include "util/compiler.h"

enum severity {
	FINE,
	WARNING,
	ERROR,
};

/* Adds a finding. Each that is not fine is followed by its advice. */
void find(enum severity severity, const char *subject, const char *format, ...) FEMUR_PRINTF(3);
void advise(const char *format, ...) FEMUR_PRINTF(1);

/* Starts the core, if that can be done. */
void examine_machine(void);
/* Whether ROCr is 6.2 or later. */
bool rocr_is_recent(void);

/* `own_folder` has Femur's libraries. */
void examine_program(const char *name, const char *own_folder);

#endif
