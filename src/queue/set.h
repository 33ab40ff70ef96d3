/* Choosing among a device's hardware queues, which its streams share. */
#ifndef FEMUR_QUEUE_SET_H
#define FEMUR_QUEUE_SET_H

#include "queue/queue.h"

/*
 * Picks an unused queue, or else a new one, or else the one with the fewest users. It picks one
 * that is blocked on the host only if there is no other. femur_queue_release ends the use.
 */
enum femur_status femur_queue_acquire(struct femur_device *device,
				      const struct femur_queue_traits *traits,
				      struct femur_queue **out_queue);

#endif
