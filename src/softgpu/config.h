/*
 * The settings of the software GPU. The launcher links config.c too, so that it can reject a bad
 * setting before it starts the program.
 */
#ifndef SOFTGPU_CONFIG_H
#define SOFTGPU_CONFIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "profile.h"

#define SOFTGPU_LIBRARY "libfemur-softgpu.so"
/* If this is preloaded, the software GPU takes its place on a machine without an AMD GPU. */
#define SOFTGPU_FALLBACK_LIBRARY "libfemur-fallback.so"

/* A comma-separated list with one architecture for each GPU. Features follow after colons. */
#define SOFTGPU_ENV_GPUS "FEMUR_SOFT"
/* Processes in which this has the same value share the memory of their GPUs. */
#define SOFTGPU_ENV_MACHINE "FEMUR_SOFT_MACHINE"
/* If 1, the program's kernels complete without executing. */
#define SOFTGPU_ENV_NO_EXEC "FEMUR_SOFT_NO_EXEC"
/* Which code is translated to x86: "hot", which is the default, "always" or "never". */
#define SOFTGPU_ENV_TRANSLATE "FEMUR_SOFT_TRANSLATE"
/* The seed of strict mode, which is off without one. */
#define SOFTGPU_ENV_STRICT "FEMUR_SOFT_STRICT"
/* The path of a log, to which each packet and each driver call appends one line. */
#define SOFTGPU_ENV_RECORD "FEMUR_SOFT_RECORD"
/* N makes the driver refuse the Nth request for a resource. */
#define SOFTGPU_ENV_REFUSE "FEMUR_SOFT_REFUSE"

enum {
	SOFTGPU_MAX_GPUS = 8,
	/* An error may list every architecture. */
	SOFTGPU_ERROR_BYTES = 512
};

/* How a GPU is connected to the host and to its peers, and whether it has its real size. */
enum softgpu_feature {
	SOFTGPU_SMALL_BAR = 1,
	SOFTGPU_LARGE_BAR = 2,
	SOFTGPU_PCIE = 4,
	SOFTGPU_XGMI = 8,
	SOFTGPU_FEW_CUS = 16,
	SOFTGPU_ALL_CUS = 32,
	SOFTGPU_NO_ATOMICS = 64,
};

struct softgpu_config {
	unsigned int gpu_count;
	/* A GPU's target ID says xnack+, which is a mode of the whole process. */
	bool xnack;
	const struct softgpu_profile *gpus[SOFTGPU_MAX_GPUS];
	unsigned int features[SOFTGPU_MAX_GPUS];
};

/*
 * Reads a value of SOFTGPU_ENV_GPUS; NULL or "" stands for the default, one gfx90a. On failure,
 * error holds the cause, with no prefix and no newline.
 */
bool softgpu_config_parse(const char *list, struct softgpu_config *out, char *error,
			  size_t error_size);

/* Returns the index of a value of SOFTGPU_ENV_TRANSLATE in the order above, or -1 and an error. */
int softgpu_config_translation(const char *text, char *error, size_t error_size);

/* Parses a seed or a count. If that fails, SOFTGPU_NUMBER_RULE says what is wrong with it. */
bool softgpu_config_number(const char *text, uint32_t *out);
#define SOFTGPU_NUMBER_RULE "is not a whole number from 0 to 4294967295"

#endif
