/* What the user may ask of the software GPU. The launcher builds config.c too, to check --soft. */
#ifndef SOFTGPU_CONFIG_H
#define SOFTGPU_CONFIG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A list of architectures, one for each GPU. */
#define SOFTGPU_ENV_GPUS "FEMUR_SOFT"
/* If 1, the program's kernels complete without executing. */
#define SOFTGPU_ENV_NO_EXEC "FEMUR_SOFT_NO_EXEC"

enum {
	SOFTGPU_MAX_GPUS = 8
};

/* One model of GPU, as its driver describes it. */
struct softgpu_profile {
	const char *name;
	const char *marketing_name;
	uint32_t target_version;
	uint32_t device_id;
	uint32_t family_id;
	uint32_t wave_size;
	uint32_t compute_units;
	uint32_t simds_per_cu;
	uint32_t waves_per_simd;
	uint32_t lds_bytes;
	uint64_t vram_bytes;
};

struct softgpu_config {
	unsigned int gpu_count;
	const struct softgpu_profile *gpus[SOFTGPU_MAX_GPUS];
};

/*
 * Reads a value of SOFTGPU_ENV_GPUS; NULL stands for the default, one gfx90a. On failure, error
 * holds the cause, with no prefix and no newline.
 */
bool softgpu_config_parse(const char *list, struct softgpu_config *out, char *error,
			  size_t error_size);

#endif
