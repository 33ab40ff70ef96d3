/* Loading and running the kernel of a target region. */
#ifndef FEMUR_OMP_LLVM_KERNEL_H
#define FEMUR_OMP_LLVM_KERNEL_H

#include "omp/llvm/grid.h"
#include "omp/llvm/image.h"

struct offload_kernel {
	struct femur_kernel *kernel;
	const struct offload_image *image;
	struct kernel_environment environment;
	uint32_t max_threads;
};

/* The caller frees the result. */
struct offload_kernel *offload_kernel_load(struct offload_context *context,
					   const struct offload_image *image, const char *name);

/* Maps the region's data, runs it, and unmaps. */
void offload_kernel_run(struct offload_context *context, const struct offload_kernel *kernel,
			const struct kernel_arguments *arguments);

#endif
