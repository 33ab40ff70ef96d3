/* The executables and libraries that have registered device code. */
#ifndef FEMUR_OMP_BINARIES_H
#define FEMUR_OMP_BINARIES_H

#include "omp/kernel.h"

extern _Atomic uint64_t offload_binaries_registered;

/* What their requires directives ask for. */
unsigned offload_requirements(void);

/* Whether some binary has an image for the GPU, or none has any. Says why not, if `warn`. */
bool offload_has_code_for(const struct femur_device *gpu, bool warn);

/* Claims a stream, and loads every binary that the device does not have yet. */
struct offload_work offload_work_begin(struct offload_device *device,
				       const struct source_location *where);

/* A target region's kernel. NULL, with the reason given once, if the device has no code for it. */
const struct offload_kernel *offload_find_kernel(struct offload_work *work, const void *address);

#endif
