/*
 * Sets the environment variables that put a program and its children on Femur, and on the software
 * GPU.
 */
#ifndef FEMUR_CLI_ENVIRONMENT_H
#define FEMUR_CLI_ENVIRONMENT_H

#include <stdbool.h>

enum gpu_choice {
	/* Hardware, or the software GPU on a machine with no sign of an AMD GPU. */
	GPU_AUTO,
	GPU_HARDWARE,
	GPU_SOFT
};

struct run_options {
	enum gpu_choice gpu;
	bool no_exec, strict, system_runtime;
	/* If this is true, the software GPU does not stand in for a missing GPU. */
	bool no_fallback;
	/* The values of --soft= and --strict=. If one is NULL, the environment decides. */
	const char *soft_gpus, *seed;
	/* The program whose code decides the architecture if nothing else does. It may be NULL. */
	const char *program;
};

/* If this fails, it has printed the reason. */
bool prepare_environment(const struct run_options *options);

/*
 * Returns the path of a file in Femur's library folder. It may be called once the environment is
 * prepared, and the next call overwrites its result.
 */
char *own_file(const char *name);

#endif
