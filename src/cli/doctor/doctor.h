/* What the parts of `femur doctor` share. */
#ifndef FEMUR_CLI_DOCTOR_DOCTOR_H
#define FEMUR_CLI_DOCTOR_DOCTOR_H

#include <stdbool.h>

#include "util/compiler.h"

enum severity {
	OK,
	WARNING,
	ERROR,
};

/* Adds a finding. A warning or an error must be followed by add_advice. */
void add_finding(enum severity severity, const char *subject, const char *format, ...)
	FEMUR_PRINTF(3);
void add_advice(const char *format, ...) FEMUR_PRINTF(1);

/*
 * Checks the driver, ROCr, the variables and the devices. It starts the runtime if that is
 * possible.
 */
void examine_machine(void);
/* Returns whether ROCr is that of ROCm 6.2 or later. */
bool rocr_is_recent(void);
/* Makes rocr_is_recent tell of the ROCr that the program would load, if that is another. */
void examine_programs_rocr(const char *path);

/* Checks a program and its libraries. `own_folder` is the folder of Femur's libraries. */
void examine_program(const char *name, const char *own_folder);

#endif
