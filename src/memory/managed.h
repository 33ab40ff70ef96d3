/* Managed memory: ordinary pages that the driver's SVM calls open to GPUs, and move among them. */
#ifndef FEMUR_MEMORY_MANAGED_H
#define FEMUR_MEMORY_MANAGED_H

#include "memory/map.h"

/* Where the driver has no SVM, managed memory is pinned host memory. */
static inline bool femur_managed_moves(const struct femur_allocation *allocation)
{
	return allocation->kind == FEMUR_MEMORY_MANAGED && allocation->device->info.svm;
}

/* These two give an allocation that moves its pages, and take them back. */
enum femur_status femur_managed_create(struct femur_allocation *allocation);
void femur_managed_destroy(const struct femur_allocation *allocation);

#endif
