/*
 * A deferred queue is a queue that the GPU does not see. Its packets stay on the host until they
 * can go to a hardware queue without blocking it, and its rings grow. It takes the work of one
 * stream that has filled its hardware queue, or that has to wait for the host when no more hardware
 * queues may be blocked. It also takes a stream's cooperative launches, which all share one
 * hardware queue.
 */
#ifndef FEMUR_QUEUE_DEFERRED_H
#define FEMUR_QUEUE_DEFERRED_H

#include "queue/set.h"
#include "util/vector.h"

typedef FEMUR_VECTOR(struct femur_sync_point) femur_sync_points;

/* Adds a point to the list, unless it is known to have passed. Returns false if memory ran out. */
static inline bool femur_sync_points_add(femur_sync_points *points, struct femur_sync_point point)
{
	return femur_sync_point_passed(point) || FEMUR_PUSH(*points, point);
}

enum femur_deferral {
	FEMUR_DEFER_OVERFLOW,
	FEMUR_DEFER_HOST_WAIT,
	FEMUR_DEFER_COOPERATIVE,
};

/*
 * The new queue takes the caller's place as the owner of a hardware queue, and has its traits.
 * femur_queue_release ends the use. When the reason for the queue is over, it starts a new
 * generation.
 */
enum femur_status femur_deferred_queue_acquire(struct femur_ownership hardware,
					       enum femur_deferral reason,
					       struct femur_ownership *out_ownership);
/* Returns the hardware queue that it last used, and where its packets there end. */
struct femur_ownership femur_deferred_queue_hardware(struct femur_queue *queue, uint64_t *out_tail);

/*
 * The few packets that are submitted between these two calls go to the hardware queue together. The
 * caller keeps other threads from doing the same.
 */
void femur_deferred_queue_begin_sequence(struct femur_queue *queue);
void femur_deferred_queue_end_sequence(struct femur_queue *queue);

/* Adds the tail of each of the device's deferred queues. Returns false if memory ran out. */
bool femur_deferred_queue_tails(const struct femur_device *device, femur_sync_points *points);

#endif
