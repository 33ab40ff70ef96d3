#ifndef FEMUR_STREAM_RESET_H
#define FEMUR_STREAM_RESET_H

#include "device/device.h"

/* Waits for the device, then ends the program's streams, events and allocations on it. */
FEMUR_API enum femur_status femur_device_reset(struct femur_device *device);

#endif
