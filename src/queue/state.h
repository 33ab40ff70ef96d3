/* What each device keeps about its queues and fences. */
#ifndef FEMUR_QUEUE_STATE_H
#define FEMUR_QUEUE_STATE_H

#include <sys/queue.h>

#include "util/lock.h"

enum femur_priority {
	FEMUR_PRIORITY_HIGH,
	FEMUR_PRIORITY_NORMAL,
	FEMUR_PRIORITY_LOW,
	FEMUR_PRIORITIES,
};

#define FEMUR_DEFAULT_QUEUES_PER_PRIORITY 4
#define FEMUR_MAX_QUEUES_PER_PRIORITY 32
/*
 * When this many hardware queues are blocked on the host, further streams that wait for it get
 * deferred queues. Queues are never destroyed, and past about 24 of them the GPU's scheduler makes
 * them all take turns.
 */
#define FEMUR_MAX_BLOCKED_QUEUES 16
#define FEMUR_MAX_DRAIN_QUEUES 2 /* For each priority. */
#define FEMUR_MAX_MASKED_QUEUES 48
#define FEMUR_MAX_QUEUES \
	(FEMUR_PRIORITIES * (FEMUR_MAX_QUEUES_PER_PRIORITY + FEMUR_MAX_DRAIN_QUEUES) + \
	 FEMUR_MAX_BLOCKED_QUEUES + FEMUR_MAX_MASKED_QUEUES)

struct femur_queue_state {
	/* Guards all but the fences. Hardware queues are never removed, so readers need no lock. */
	struct femur_mutex lock;
	unsigned queues_per_priority;
	bool kernarg_in_vram;
	atomic_uint count, deferred_count;
	struct femur_hardware_queue *queues[FEMUR_MAX_QUEUES];
	LIST_HEAD(, femur_deferred_queue) deferred, unused_deferred;

	/* Small blocks for the kernel arguments of deferred queues, and the slab they are cut from.
	 */
	struct femur_kernarg_block *free_blocks;
	char *slab_next, *slab_end;

	struct femur_spinlock fences_lock;
	struct femur_fence *free_fences;
};

#endif
