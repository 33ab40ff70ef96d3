/* Waiting for the work of several queues, such as all those of a device. */
#ifndef FEMUR_QUEUE_WAIT_H
#define FEMUR_QUEUE_WAIT_H

#include "queue/deferred.h"

/* Waits or only polls until all have passed, unless `status` is a failure. Frees the list. */
enum femur_status femur_sync_points_finish(femur_sync_points *points, enum femur_status status,
					   bool block);

/* Adds the ends of all that was submitted to the device. Returns false if memory ran out. */
bool femur_device_tails(struct femur_device *device, femur_sync_points *points);
/* Waits or only polls for all that was submitted to the device before the call. */
FEMUR_API enum femur_status femur_device_finish(struct femur_device *device, bool block);
/* Whether the device has a hardware queue, and whether it may have work that is not over. */
FEMUR_API bool femur_device_has_queues(const struct femur_device *device);
bool femur_device_may_be_busy(const struct femur_device *device);

#endif
