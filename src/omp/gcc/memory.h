/* Device memory and copies, for libgomp and for the plugin's own use. */
#ifndef FEMUR_OMP_GCC_MEMORY_H
#define FEMUR_OMP_GCC_MEMORY_H

#include "omp/gcc/device.h"

/* femur_memory_discard frees the block, whose owner is the runtime. */
enum femur_status gcc_allocate(struct gcc_device *device, size_t size, char **out_block);
/* Waits for the copy. */
enum femur_status gcc_copy(struct gcc_device *device, void *to, const void *from, size_t size);

#endif
