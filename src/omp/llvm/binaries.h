/* The executables and libraries that have registered device code. */
#ifndef FEMUR_OMP_LLVM_BINARIES_H
#define FEMUR_OMP_LLVM_BINARIES_H

#include "omp/llvm/kernel.h"

extern _Atomic uint64_t offload_binaries_registered;

/* Returns the flags of enum requirement that the requires directives of all binaries ask for. */
unsigned offload_requirements(void);

/*
 * Returns true if some binary has an image for the GPU, or if no binary is registered. Otherwise,
 * `warn` prints the targets that the binaries do have.
 */
bool offload_has_code_for(const struct femur_device *gpu, bool warn);

/* Claims a stream, and loads every binary that the device does not have yet. */
struct offload_context offload_context_begin(struct offload_device *device,
					     const struct source_location *where);

/* Returns a target region's kernel. If the device has no code for it, returns NULL. */
const struct offload_kernel *offload_find_kernel(struct offload_context *context,
						 const void *address);

#endif
