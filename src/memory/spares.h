/*
 * A few small blocks that the program has freed, kept for its next allocation of as many pages.
 * They stay in the address map, hidden. FEMUR_SAFE turns this off, since it hides a use after free.
 */
#ifndef FEMUR_MEMORY_SPARES_H
#define FEMUR_MEMORY_SPARES_H

#include "memory/map.h"

/* Keeps an idle allocation of the program's, if it is of a kind to keep. */
bool femur_spare_keep(struct femur_allocation *allocation);
/* One that is as good as new, or NULL. */
struct femur_allocation *femur_spare_take(struct femur_device *device, enum femur_memory_kind kind,
					  size_t size);
/* Frees the device's. False if there were none. */
bool femur_spares_trim(const struct femur_device *device);

#endif
