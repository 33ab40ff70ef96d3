#ifndef FEMUR_HIP_SETTINGS_H
#define FEMUR_HIP_SETTINGS_H

#include "hip/entry.h"

/* Only the scheduling flags are kept. */
unsigned int hip_device_flags(const struct femur_device *device);
hipError_t hip_set_device_flags(struct femur_device *device, unsigned int flags);

#endif
