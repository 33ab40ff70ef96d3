#ifndef FEMUR_IMAGE_RESET_H
#define FEMUR_IMAGE_RESET_H

#include "device/device.h"

/* Ends the device's textures, surfaces, mipmaps and arrays. */
FEMUR_API void femur_images_reset(const struct femur_device *device);

#endif
