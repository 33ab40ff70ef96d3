/* How many blocks of a kernel one multiprocessor of its device holds at once. */
#ifndef FEMUR_MODULE_OCCUPANCY_H
#define FEMUR_MODULE_OCCUPANCY_H

#include "module/kernel.h"

/* Returns that number, or 0 for a block that cannot be launched. */
FEMUR_API uint32_t femur_occupancy(const struct femur_kernel *kernel, uint32_t threads,
				   size_t shared_bytes);
/* Counts the blocks that fit on all the compute units that cooperative kernels may use. */
FEMUR_API uint32_t femur_occupancy_of_device(const struct femur_kernel *kernel, uint32_t threads,
					     size_t shared_bytes);

/* Returns the largest block size up to `limit` that keeps the most threads resident, or 0. */
FEMUR_API uint32_t femur_occupancy_best_block(const struct femur_kernel *kernel, uint32_t limit,
					      size_t shared_bytes);
/*
 * Returns the most dynamic shared memory that lets `blocks` blocks be resident. If fewer fit even
 * without any, it uses that number of blocks.
 */
FEMUR_API size_t femur_occupancy_shared_bytes(const struct femur_kernel *kernel, uint32_t threads,
					      uint32_t blocks);

#endif
