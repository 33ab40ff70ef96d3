/*
 * A backlog is a queue that the GPU does not see: its packets stay on the host until what they wait
 * for has happened, and are then copied to a carrier, a hardware queue that is never held. It takes
 * the work of one stream that has to wait when no more hardware queues may be held.
 */
#ifndef FEMUR_DEVICE_BACKLOG_H
#define FEMUR_DEVICE_BACKLOG_H

#include "device/queues.h"
#include "device/spots.h"

/* Its packets will run on a queue with these traits. femur_queue_release gives it back. */
enum femur_status femur_backlog_acquire(struct femur_device *device,
					const struct femur_queue_traits *traits,
					struct femur_queue **out_queue);
void femur_backlog_release(struct femur_queue *queue);

/* The caller of these two holds the queue's lock. A backlog grows, so it never waits for room. */
enum femur_status femur_backlog_grow(struct femur_queue *queue, size_t kernarg_bytes);
/* Passes on what can go now, and leaves the rest to the watcher. */
void femur_backlog_advance(struct femur_queue *queue);

/* Adds the ends of the device's backlogs. */
enum femur_status femur_backlogs_list(struct femur_device *device, femur_spots *spots);

#endif
