/* The flags of a device, for the deprecated context functions too. */
#ifndef FEMUR_HIP_SETTINGS_H
#define FEMUR_HIP_SETTINGS_H

#include "hip/entry.h"

unsigned int hip_device_flags(const struct femur_device *device);
/* Only the scheduling flags have an effect. As on AMD's runtime, only a context keeps the others.
 */
hipError_t hip_set_device_flags(struct femur_device *device, unsigned int flags);
hipError_t hip_set_context_flags(struct femur_device *device, unsigned int flags);

#endif
