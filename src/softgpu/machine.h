/* The GPUs that this process sees. */
#ifndef SOFTGPU_MACHINE_H
#define SOFTGPU_MACHINE_H

#include "config.h"
#include "types.h"

/* The windows through which flat addresses reach LDS and scratch (kfd_flat_memory.c, gfx9). */
#define LDS_APERTURE (1ull << 48)
#define SCRATCH_APERTURE (2ull << 48)
#define APERTURE_SIZE (1ull << 32)

struct gpu {
	const struct softgpu_profile *profile;
	unsigned int index;
	/* The name by which the driver's calls know it. */
	u32 id;
};

struct machine {
	unsigned int gpu_count;
	struct gpu gpus[SOFTGPU_MAX_GPUS];
	bool no_exec;
};

/* Constant once machine_configure has returned. */
extern struct machine machine;

/* Reads the environment on the first call. If that is wrong, says why once and returns false. */
bool machine_configure(void);

/* NULL if no GPU has this id. */
const struct gpu *machine_find_gpu(u32 id);

#endif
