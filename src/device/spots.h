/* Waiting for work in several queues, such as all of a device's. */
#ifndef FEMUR_DEVICE_SPOTS_H
#define FEMUR_DEVICE_SPOTS_H

#include "device/queue.h"
#include "util/vector.h"

/* A position in a queue. */
struct femur_spot {
	struct femur_queue *queue;
	uint64_t position;
	struct femur_fence *fence;
};

typedef FEMUR_VECTOR(struct femur_spot) femur_spots;

/* Leaves out one that is known to be passed. */
static inline enum femur_status femur_spots_add(femur_spots *spots, struct femur_queue *queue,
						uint64_t position)
{
	return position <= queue->completed ||
			       FEMUR_PUSH(*spots, (struct femur_spot){ queue, position, NULL })
		       ? FEMUR_OK
		       : FEMUR_NO_MEMORY;
}

/* Unless `status` is a failure, waits or only polls until all are passed. Frees them either way. */
enum femur_status femur_spots_finish(femur_spots *spots, enum femur_status status, bool block);

/* Both cover all that was submitted to the device before the call. */
FEMUR_API enum femur_status femur_device_wait(struct femur_device *device);
enum femur_status femur_device_poll(struct femur_device *device);

#endif
