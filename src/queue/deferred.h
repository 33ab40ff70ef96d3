/*
 * A deferred queue is a queue that the GPU does not see. Its packets stay on the host until what
 * they wait for has happened, and are then copied to a drain queue: a hardware queue that is never
 * blocked. It takes the work of one stream that has to wait for the host when no more hardware
 * queues may be blocked. Its rings grow, so submitting to it never waits for the GPU.
 */
#ifndef FEMUR_QUEUE_DEFERRED_H
#define FEMUR_QUEUE_DEFERRED_H

#include "queue/queue.h"
#include "util/vector.h"

typedef FEMUR_VECTOR(struct femur_sync_point) femur_sync_points;

/* The packets will run on a hardware queue with these traits. femur_queue_release ends the use. */
enum femur_status femur_deferred_queue_acquire(struct femur_device *device,
					       const struct femur_queue_traits *traits,
					       struct femur_queue **out_queue);

/* Adds the tail of each of the device's deferred queues. Returns false if memory ran out. */
bool femur_deferred_queue_tails(const struct femur_device *device, femur_sync_points *points);

#endif
