/* What the environment asks of OpenMP. src/hip/settings.txt describes each variable. */
#ifndef FEMUR_OMP_LLVM_SETTINGS_H
#define FEMUR_OMP_LLVM_SETTINGS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* These are constant once a device is in use. */
struct offload_settings {
	int device_count;
	bool mandatory, disabled;
	bool unified_memory;	      /* The program requires unified_shared_memory. */
	uint32_t teams, team_threads; /* From OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT, or 0. */
	uint32_t teams_per_compute_unit, fewest_loop_threads;
	bool reuse_teams; /* A long loop gets no more than the default number of teams. */
	bool always_attach;
	bool zero_copy_on_any_gpu; /* This is OMPX_APU_MAPS. */
	uint32_t device_debug;
	uint32_t stack_bytes, shared_bytes;
	size_t heap_bytes; /* 0 stands for the default. */
};

extern struct offload_settings offload_settings;
/* The release of LLVM that built the image that was loaded last, or 0 if it does not say. */
extern _Atomic int offload_llvm_release;

/* Reads the variables. It names on stderr each one that is set in vain. */
void offload_settings_read(void);

#endif
