/* The GPUs that this process sees. */
#ifndef SOFTGPU_MACHINE_H
#define SOFTGPU_MACHINE_H

#include "config.h"
#include "types.h"

/* The apertures through which flat addresses reach LDS and scratch (kfd_flat_memory.c). */
#define LDS_APERTURE (1ull << 48)
#define SCRATCH_APERTURE (2ull << 48)
#define APERTURE_SIZE (1ull << 32)

enum {
	/* No GPU has more compute units. */
	MAX_COMPUTE_UNITS = 320,
	MAX_XCCS = 8
};

struct gpu {
	const struct softgpu_profile *profile;
	unsigned int index;
	/* KFD's gpu_id, which identifies the GPU in ioctls. */
	u32 id;
	/* These three take the place of the profile's, which only the feature all-cus gives. */
	u32 compute_units;
	u32 shader_engines;
	u32 arrays_per_engine;
	/* Whether the host, and peers over PCIe, can reach its memory. */
	bool large_bar;
	/* Whether it has XGMI links to the other GPUs of its model that do. */
	bool xgmi;
	/* Whether its link to host memory supports atomic operations. */
	bool host_atomics;
};

struct machine {
	unsigned int gpu_count;
	struct gpu gpus[SOFTGPU_MAX_GPUS];
	/* Whether XNACK is on for a process that does not choose. */
	bool xnack_by_default;
	bool no_exec;
	enum {
		TRANSLATE_HOT,
		TRANSLATE_ALWAYS,
		TRANSLATE_NEVER
	} translation;
	bool strict;
	u32 seed;
	/*
	 * The directory to which `femur check` has reports written, or NULL if the checker is off.
	 */
	const char *check;
	/* Which request for a resource the driver refuses, counting from 1; 0 for none. */
	u32 refused_request;
};

/* Constant once machine_configure has returned. */
extern struct machine machine;

/*
 * Reads the environment on the first call. If a setting is bad, reports that once and returns
 * false.
 */
bool machine_configure(void);
/*
 * Prepares a process that is opening the GPU, and says so if nobody has asked for this GPU by name.
 * Other processes are left as they are, since they may start programs on machines with real GPUs.
 */
void machine_take_over(void);

INLINE bool machine_has_xgmi(const struct gpu *from, const struct gpu *to)
{
	return from != to && from->xgmi && to->xgmi && from->profile == to->profile;
}

/* Returns NULL if no GPU has this id. */
const struct gpu *machine_find_gpu(u32 id);

#endif
