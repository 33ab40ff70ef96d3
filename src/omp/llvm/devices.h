/* Which GPUs are OpenMP's devices, their numbers, and the offload policy. */
#ifndef FEMUR_OMP_LLVM_DEVICES_H
#define FEMUR_OMP_LLVM_DEVICES_H

#include "omp/llvm/binaries.h"

/* Starts the runtime at the first call. The count is also the host's device number. */
int offload_device_count(void);

/* Returns NULL if the number is not that of a GPU. It loads no image. */
struct offload_device *offload_device_at(int64_t number);

/*
 * Returns the device that a construct runs on, or NULL for the host. It ends the program if
 * offloading is mandatory and the device cannot be used.
 */
struct offload_device *offload_device_for(const struct source_location *where, int64_t number);

#endif
