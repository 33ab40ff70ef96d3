/* What we need of the host's OpenMP runtime, libomp, which the program brings. */
#ifndef FEMUR_OMP_LLVM_LIBOMP_H
#define FEMUR_OMP_LLVM_LIBOMP_H

#include <stdbool.h>

#include "omp/llvm/abi.h"

/* This is libomp's kmp_depend_info_t. */
struct dependence {
	intptr_t address;
	size_t length;
	uint8_t kind;
};

int offload_default_device(void);

/* Waits for the calling thread's tasks, because it is ending the process. */
void offload_begin_exit(void);
bool offload_is_exiting(void);

/* If a tool uses OMPT, has libomp call the initializer of this ompt_start_tool_result_t. */
void offload_connect_to_tool(void *start_result);
/* This is omp_get_wtime. */
double offload_wall_time(void);

void offload_wait_for_dependences(const struct source_location *where, int32_t thread,
				  int32_t count, struct dependence *dependences);

/*
 * Runs `function` on a copy of `size` bytes at `data`, as a target task that depends on the depend
 * objects. Returns false if there was no memory for that.
 */
bool offload_start_task(void (*function)(void *data), const void *data, size_t size,
			int object_count, struct dependence *const *objects);

#endif
