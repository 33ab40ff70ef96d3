/*
 * The memory behind malloc in kernels. ROCm's device library cuts small allocations from slabs. It
 * asks the host for each slab, and for each larger allocation.
 */
#ifndef FEMUR_HOSTCALL_HEAP_H
#define FEMUR_HOSTCALL_HEAP_H

#include "device/device.h"

/* Gives the device an empty heap. */
enum femur_status femur_kernel_heap_create(struct femur_device *device);
/* Frees the heap of an idle device, with all that kernels have left in it. */
void femur_kernel_heap_destroy(struct femur_device *device);

/* Returns NULL if the memory or the heap's limit is used up. */
void *femur_kernel_heap_take(struct femur_device *device, size_t size);
void femur_kernel_heap_give(struct femur_device *device, void *block);

#endif
