/* A device's set of hardware queues, which its streams share. */
#ifndef FEMUR_DEVICE_QUEUES_H
#define FEMUR_DEVICE_QUEUES_H

#include "device/device.h"

/* Gives an unused queue, or else a new one, or else the one with the fewest users. */
enum femur_status femur_queue_acquire(struct femur_device *device, enum femur_priority priority,
				      struct femur_queue **out_queue);
void femur_queue_release(struct femur_queue *queue);

/* Waits, or only polls, until each queue has completed up to its entry in `positions`. */
enum femur_status femur_queues_finish(struct femur_device *device, const uint64_t *positions,
				      unsigned count, bool block);

/* Both cover all that was submitted to the device before the call. */
FEMUR_API enum femur_status femur_device_wait(struct femur_device *device);
enum femur_status femur_device_poll(struct femur_device *device);

#endif
