/*
 * A few small allocations that the program has freed, kept for its next one of as many pages. They
 * stay in the address map, hidden. FEMUR_SAFE turns this off, since it hides a use after free.
 */
#ifndef FEMUR_MEMORY_CACHE_H
#define FEMUR_MEMORY_CACHE_H

#include "memory/map.h"

/* Keeps an idle allocation of the program's, if it is of a kind to keep. */
bool femur_cache_keep(struct femur_allocation *allocation);
/* Returns an allocation that is as good as new, or NULL. */
struct femur_allocation *femur_cache_take(struct femur_device *device, enum femur_memory_kind kind,
					  size_t size);
/* Frees all that the device has cached. Returns false if there was nothing. */
bool femur_cache_trim(const struct femur_device *device);

#endif
