/* Resetting a device. */
#ifndef FEMUR_RUNTIME_RESET_H
#define FEMUR_RUNTIME_RESET_H

#include "device/device.h"

/* Waits for the device, then ends the program's captures, streams, events and allocations on it. */
FEMUR_API enum femur_status femur_device_reset(struct femur_device *device);

#endif
