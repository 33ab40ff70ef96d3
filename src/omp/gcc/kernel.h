/* Running a kernel of GCC's. Each of its threads is a wave, and its stacks are in global memory. */
#ifndef FEMUR_OMP_GCC_KERNEL_H
#define FEMUR_OMP_GCC_KERNEL_H

#include "module/module.h"
#include "omp/gcc/abi.h"
#include "omp/gcc/device.h"

#define GCC_WAVE_LANES 64
#define GCC_MOST_THREADS 16

struct gcc_kernel {
	struct femur_kernel *kernel;
	const struct gcc_kernel_description *description;
	struct gcc_device *device;
	char *heap;
	uint32_t most_threads; /* Its registers allow a team so many. */
};

struct gcc_launch {
	const struct gcc_kernel *kernel;
	const char *construct; /* Tools get this as the name of the call. */
	void *data;
	uint32_t teams, threads;
	bool needs_arenas; /* OpenMP's device library allocates from one for each team. */
};

/* The caller has set the kernel's description, device and heap. */
enum femur_status gcc_kernel_load(struct gcc_kernel *kernel, struct femur_module *module);
/* Waits for the kernel, and serves its console meanwhile. A failure ends the program. */
void gcc_kernel_run(const struct gcc_launch *launch);

/* Frees the consoles and stacks that are kept for later kernels. */
void gcc_workspaces_free(struct gcc_device *device);

#endif
