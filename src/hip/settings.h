/* The flags of a device, for the deprecated context functions too. */
#ifndef FEMUR_HIP_SETTINGS_H
#define FEMUR_HIP_SETTINGS_H

#include "hip/entry.h"

/* Returns the device's scheduling flags. Its other flags have no effect, and are not kept. */
unsigned int hip_device_flags(const struct femur_device *device);
hipError_t hip_set_device_flags(struct femur_device *device, unsigned int flags);

#endif
