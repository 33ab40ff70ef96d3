/* Device memory that is not in the address map. Where the BAR is small, the CPU cannot touch it. */
#ifndef FEMUR_MEMORY_FOREIGN_H
#define FEMUR_MEMORY_FOREIGN_H

#include "memory/map.h"

/*
 * Like femur_map_find, but also knows what others have from ROCr, and variables whose address only
 * a kernel has told. One allocation without bounds stands for all such memory of a device.
 */
FEMUR_API struct femur_allocation *femur_find_with_foreign(const void *pointer);

#endif
