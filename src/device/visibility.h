/* Which GPUs a program sees, and in which order. */
#ifndef FEMUR_DEVICE_VISIBILITY_H
#define FEMUR_DEVICE_VISIBILITY_H

#include "device/info.h"

/*
 * Applies HIP_VISIBLE_DEVICES, or else CUDA_VISIBLE_DEVICES, to the `count` GPUs that ROCr lists
 * (it has applied ROCR_VISIBLE_DEVICES). Writes their indices in order, and returns how many.
 */
int femur_visible_devices(char (*uuids)[FEMUR_UUID_BYTES], int count, int *out_order);

#endif
