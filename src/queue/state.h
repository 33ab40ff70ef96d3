/* What each device keeps about its queues and fences. */
#ifndef FEMUR_QUEUE_STATE_H
#define FEMUR_QUEUE_STATE_H

#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

#include "util/lock.h"

enum femur_priority {
	FEMUR_PRIORITY_HIGH,
	FEMUR_PRIORITY_NORMAL,
	FEMUR_PRIORITY_LOW,
	FEMUR_PRIORITIES,
};

/*
 * When this many hardware queues are blocked on the host, further streams that wait for it get
 * deferred queues. Queues are never destroyed, and past about 24 of them the GPU's scheduler makes
 * them all take turns.
 */
#define FEMUR_MAX_BLOCKED_QUEUES 16
#define FEMUR_MAX_MASKED_QUEUES 48
/* The last two are the cooperative queue and the one that watches values. */
#define FEMUR_MAX_QUEUES \
	(FEMUR_PRIORITIES * FEMUR_MAX_QUEUES_PER_PRIORITY + FEMUR_MAX_BLOCKED_QUEUES + \
	 FEMUR_MAX_MASKED_QUEUES + 2)

/* What streams keep with each queue. The queue itself never reads these. */
struct femur_queue_attachments {
	/* The queue is in a list of sync points, unless the position is 0: see stream/null_order.c.
	 */
	uint64_t listed_position;
	struct femur_queue *next_listed;
	struct femur_host_calls *_Atomic host_calls;
};

/* What is known of a GPU's DMA engines. Each mask has a bit for each engine. */
struct femur_dma_state {
	struct femur_mutex lock;
	bool examined;
	/* Indexed by whether the copy goes to the host. They are 0 if ROCr lets nobody choose. */
	uint32_t usable[2], favored[2];
	uint32_t reserved; /* This engine never gets a copy that has to wait. */
	/* For each engine that may wait for a queue, the last fence that it was told to wait for.
	 */
	struct femur_dma_wait {
		struct femur_fence *fence;
		size_t commands; /* An estimate of how many it has got since it began to wait. */
	} waits[2];
};

struct femur_queue_state {
	struct femur_dma_state dma;

	/* Guards the queues and their arguments. Hardware queues are never removed, so readers need
	 * no lock. */
	struct femur_mutex lock;
	bool kernarg_in_vram;
	atomic_uint count, deferred_count;
	struct femur_hardware_queue *queues[FEMUR_MAX_QUEUES];
	LIST_HEAD(, femur_deferred_queue) deferred, unused_deferred;

	/* Small blocks for the kernel arguments of deferred queues, and the slab they are cut from.
	 */
	struct femur_kernarg_block *free_blocks;
	char *slab_next, *slab_end;

	/* The link of any of the queues, once one has a link. */
	struct femur_hostcall_link *_Atomic any_hostcall_link;

	struct femur_spinlock fences_lock;
	struct femur_fence *free_fences;
};

#endif
