/* How many teams and threads a target region gets. */
#ifndef FEMUR_OMP_LLVM_GRID_H
#define FEMUR_OMP_LLVM_GRID_H

#include "omp/llvm/context.h"

enum execution_mode {
	MODE_BARE,	   /* ompx_bare: the clauses give the grid as it is. */
	MODE_GENERIC,	   /* One wave has the main thread, and the others wait for work. */
	MODE_SPMD,	   /* The iterations of the loop are divided among all threads. */
	MODE_GENERIC_SPMD, /* They are divided among teams, and no wave is reserved. */
	MODE_NO_LOOP = 6,  /* Each thread does one iteration, so the grid must cover the loop. */
	MODE_BIG_JUMP,	   /* AMD's: a thread steps through the loop by the size of the grid. */
	MODE_CROSS_TEAM,   /* AMD's: the same, with a reduction over blocks of a power of two. */
};

/* The compiler stores this beside each kernel (LLVM, offload/include/Shared/Environment.h). */
struct kernel_environment {
	uint8_t unused[2];
	uint8_t mode;
	int32_t min_threads, max_threads, min_teams, max_teams;
	int32_t reduction_bytes;
	int32_t reduction_slots; /* From version 5 of the arguments on, this is not there. */
};

/* Returns NULL for a mode that we do not know. */
const char *offload_mode_name(unsigned mode);

/* `max_threads` is the largest block that the kernel was compiled for. */
void offload_choose_grid(const struct femur_device_info *info,
			 const struct kernel_environment *environment, uint32_t max_threads,
			 const struct kernel_arguments *arguments, uint32_t out_teams[3],
			 uint32_t out_threads[3]);

#endif
