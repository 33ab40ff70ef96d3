/* A device's set of hardware queues, which its streams share. */
#ifndef FEMUR_DEVICE_QUEUES_H
#define FEMUR_DEVICE_QUEUES_H

#include "device/queue.h"

/* Fills in what a hardware queue and a backlog have in common. */
void femur_queue_start(struct femur_queue *queue, struct femur_device *device);

/*
 * Gives an unused queue, or else a new one, or else the one with the fewest users. One that is held
 * comes only if there is no other.
 */
enum femur_status femur_queue_acquire(struct femur_device *device,
				      const struct femur_queue_traits *traits,
				      struct femur_queue **out_queue);
void femur_queue_release(struct femur_queue *queue);
/* Whether a packet that waits for the host may go into the queue, whose lock the caller holds. */
bool femur_queue_may_hold(struct femur_queue *queue);

/* Says why the queue will not go on, and makes that the lasting fault of every device. */
void femur_queue_fail(struct femur_queue *queue, enum femur_status fault, const char *reason);

/* A block of the kind of memory in which the queue keeps kernel arguments. */
enum femur_status femur_queue_allocate_kernarg(const struct femur_queue *queue, size_t bytes,
					       char **out_block);

#endif
