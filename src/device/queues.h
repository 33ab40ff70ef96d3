/* A device's set of hardware queues, which its streams share. */
#ifndef FEMUR_DEVICE_QUEUES_H
#define FEMUR_DEVICE_QUEUES_H

#include "device/queue.h"

/*
 * Gives an unused queue, or else a new one, or else the one with the fewest users. One that is held
 * comes only if there is no other.
 */
enum femur_status femur_queue_acquire(struct femur_device *device,
				      const struct femur_queue_traits *traits,
				      struct femur_queue **out_queue);
/* Once no more queues may be held, gives one that is and is like `queue`. Otherwise NULL. */
struct femur_queue *femur_queue_acquire_held(const struct femur_queue *queue);
void femur_queue_release(struct femur_queue *queue);

/* Waits, or only polls, until each queue has completed up to its entry in `positions`. */
enum femur_status femur_queues_finish(struct femur_device *device, const uint64_t *positions,
				      unsigned count, bool block);

/* Both cover all that was submitted to the device before the call. */
FEMUR_API enum femur_status femur_device_wait(struct femur_device *device);
enum femur_status femur_device_poll(struct femur_device *device);

/* Says why the queue will not go on, and makes that the lasting fault of every device. */
void femur_queue_fail(struct femur_queue *queue, enum femur_status fault, const char *reason);

/* A block of the kind of memory in which the queue keeps kernel arguments. */
enum femur_status femur_queue_allocate_kernarg(const struct femur_queue *queue, size_t bytes,
					       char **out_block);

#endif
