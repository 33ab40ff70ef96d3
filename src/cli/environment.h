/* The variables that put Femur, and perhaps the software GPU, under a program and its children. */
#ifndef FEMUR_CLI_ENVIRONMENT_H
#define FEMUR_CLI_ENVIRONMENT_H

#include <stdbool.h>

struct run_options {
	bool soft, no_exec, strict, system_runtime;
	bool as_it_is; /* Without a usable GPU, there is none. */
	/* NULL leaves the choice to the environment. */
	const char *soft_gpus, *seed;
	/* If the environment makes no choice either, this program does. It may be NULL. */
	const char *program;
};

/* On failure, it has said why. */
bool prepare_environment(const struct run_options *options);

/* A file's path in Femur's folder, once the environment is prepared. Valid until the next. */
char *own_file(const char *name);

#endif
