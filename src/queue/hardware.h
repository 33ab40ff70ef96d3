/* A queue that ROCr has created, and that the GPU reads. It is never destroyed. */
#ifndef FEMUR_QUEUE_HARDWARE_H
#define FEMUR_QUEUE_HARDWARE_H

#include "queue/ring.h"

/* Adds a queue to the device's list, whose lock the caller holds. */
enum femur_status femur_hardware_queue_create(struct femur_device *device,
					      const struct femur_queue_traits *traits,
					      struct femur_hardware_queue **out_queue);
enum femur_status femur_hardware_queue_set_mask(struct femur_hardware_queue *hardware,
						const uint32_t mask[FEMUR_CU_MASK_WORDS]);

/* For these two, the caller holds the queue's lock. */

/* Whether the ring has room for that many packets. */
bool femur_hardware_queue_has_slots(struct femur_hardware_queue *hardware, uint64_t count);
/* Whether both rings have so much room that a stream which has overflowed them may come back. */
bool femur_hardware_queue_has_recovered(struct femur_hardware_queue *hardware);

#endif
