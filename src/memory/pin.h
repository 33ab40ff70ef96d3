/* The program's own pages, pinned for every device. */
#ifndef FEMUR_MEMORY_PIN_H
#define FEMUR_MEMORY_PIN_H

#include "memory/map.h"

/* Pins may overlap or repeat. FEMUR_BAD_VALUE if the range overlaps memory of any other kind. */
FEMUR_API enum femur_status femur_memory_pin(struct femur_device *device, void *base, size_t size,
					     enum femur_memory_kind kind, unsigned flags);
/* Undoes one pin that starts there. Without `wait`, the caller knows that it is idle. */
FEMUR_API enum femur_status femur_memory_unpin(void *base, bool wait);
/* Undoes those that were made on an idle device. */
void femur_pins_reset(const struct femur_device *device);

#endif
