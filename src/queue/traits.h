/* The properties in which queues differ. Streams share a queue only if they agree on all. */
#ifndef FEMUR_QUEUE_TRAITS_H
#define FEMUR_QUEUE_TRAITS_H

#include <stdint.h>
#include <string.h>

#include "queue/state.h"

struct femur_queue_traits {
	enum femur_priority priority;
	bool cooperative;
	/* It runs a kernel of Femur's that serves other queues. Waits for the device leave it out.
	 */
	bool background;
	/* A bit for each multiprocessor that the queue may use. All zeros stands for all. */
	uint32_t mask[FEMUR_CU_MASK_WORDS];
};

static inline bool femur_queue_traits_equal(const struct femur_queue_traits *a,
					    const struct femur_queue_traits *b)
{
	return a->priority == b->priority && a->cooperative == b->cooperative &&
	       a->background == b->background && !memcmp(a->mask, b->mask, sizeof(a->mask));
}

static inline bool femur_queue_masked(const struct femur_queue_traits *traits)
{
	static const uint32_t none[FEMUR_CU_MASK_WORDS];

	return memcmp(traits->mask, none, sizeof(none)) != 0;
}

#endif
