/* How many teams and threads a target region gets. */
#ifndef FEMUR_OMP_GEOMETRY_H
#define FEMUR_OMP_GEOMETRY_H

#include "omp/work.h"

enum execution_mode {
	MODE_BARE,	   /* ompx_bare: the clauses give the grid as it is. */
	MODE_GENERIC,	   /* One wave has the main thread, and the others wait for work. */
	MODE_SPMD,	   /* Threads share out the loop. */
	MODE_GENERIC_SPMD, /* Teams share it out, but no wave is set aside. */
};

/* What the compiler worked out (LLVM, offload/include/Shared/Environment.h). */
struct kernel_environment {
	uint8_t unused[2];
	uint8_t mode;
	int32_t min_threads, max_threads, min_teams, max_teams;
	int32_t reduction_bytes, reduction_slots;
};

/* `most_threads` is what the kernel's code allows in a block. */
void offload_choose_geometry(const struct femur_device_info *info,
			     const struct kernel_environment *environment, uint32_t most_threads,
			     const struct kernel_arguments *arguments, uint32_t out_teams[3],
			     uint32_t out_threads[3]);

#endif
