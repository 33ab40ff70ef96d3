/* How many blocks of a kernel one multiprocessor of its device holds at once. */
#ifndef FEMUR_MODULE_OCCUPANCY_H
#define FEMUR_MODULE_OCCUPANCY_H

#include "module/kernel.h"

/* 0 for a block that cannot be launched. */
FEMUR_API uint32_t femur_occupancy(const struct femur_kernel *kernel, uint32_t threads,
				   size_t shared_bytes);
/* The same on the whole device, counting only where cooperative kernels may run. */
FEMUR_API uint32_t femur_occupancy_of_device(const struct femur_kernel *kernel, uint32_t threads,
					     size_t shared_bytes);

/* Of the block sizes up to `limit` that keep most threads resident, the largest; or 0. */
FEMUR_API uint32_t femur_occupancy_best_block(const struct femur_kernel *kernel, uint32_t limit,
					      size_t shared_bytes);
/* The most dynamic shared memory with which `blocks` fit, or as many as fit without any. */
FEMUR_API size_t femur_occupancy_shared_bytes(const struct femur_kernel *kernel, uint32_t threads,
					      uint32_t blocks);

#endif
