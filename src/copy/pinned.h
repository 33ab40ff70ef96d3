/* Large copies of pageable memory, which is pinned meanwhile so that the CPU moves no byte. */
#ifndef FEMUR_COPY_PINNED_H
#define FEMUR_COPY_PINNED_H

#include "copy/pitched.h"

/* Whether a copy between pageable memory and a GPU is large enough to pin, and can be pinned. */
bool femur_copy_is_pinnable(const struct femur_copy *copy, const struct femur_device *device);
/* Starts at once, and is complete on return. It stages whatever it cannot pin. */
enum femur_status femur_copy_pinned(struct femur_copy copy, struct femur_device *device);

#endif
