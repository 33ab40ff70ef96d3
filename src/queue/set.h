/*
 * Choosing among a device's hardware queues. A queue runs in order, so work that is put behind
 * unfinished work waits for it. A queue therefore has one owner at a time, which is a stream or a
 * deferred queue. An owner that has been displaced chooses again, and takes an idle queue if it
 * can.
 */
#ifndef FEMUR_QUEUE_SET_H
#define FEMUR_QUEUE_SET_H

#include "queue/queue.h"

/* A queue, and the generation in which its holder owns it. */
struct femur_ownership {
	struct femur_queue *queue;
	uint64_t generation;
};

/*
 * Makes the caller the owner of a queue, and ends the previous owner's work there with a fence.
 * femur_queue_release ends the use.
 *
 * `last` is the hardware queue that the caller has used so far, if any, and `tail` is where its
 * work there ends. That queue is the first choice if it is idle or still the caller's. Next come
 * another idle queue, a new queue, and the least loaded one that is not blocked on the host.
 *
 * FEMUR_NOT_READY means that a queue may soon turn out to be idle. That lasts for at most 20 ms.
 */
enum femur_status femur_queue_acquire(struct femur_device *device,
				      const struct femur_queue_traits *traits,
				      struct femur_ownership last, uint64_t tail,
				      struct femur_ownership *out_ownership);

/* The same for a first queue. It returns at once, and the caller need not be its owner. */
enum femur_status femur_queue_acquire_any(struct femur_device *device,
					  const struct femur_queue_traits *traits,
					  struct femur_queue **out_queue);

#endif
