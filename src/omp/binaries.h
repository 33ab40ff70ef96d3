/* The executables and libraries that have registered device code. */
#ifndef FEMUR_OMP_BINARIES_H
#define FEMUR_OMP_BINARIES_H

#include "omp/kernel.h"

extern _Atomic uint64_t offload_binaries_registered;

/* What their requires directives ask for. */
unsigned offload_requirements(void);

/* Whether some binary has an image for the GPU, or none has any. Says why not, if `aloud`. */
bool offload_has_code_for(const struct femur_device *gpu, bool aloud);

/* Loads every binary that the device does not have yet. */
void offload_load_images(struct offload_work *work);

/* A target region's kernel. NULL, with the reason given once, if the device has no code for it. */
const struct offload_kernel *offload_find_kernel(struct offload_work *work, const void *address);

#endif
