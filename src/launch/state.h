/* What each device keeps for launches. */
#ifndef FEMUR_LAUNCH_STATE_H
#define FEMUR_LAUNCH_STATE_H

#include "util/lock.h"
#include "util/vector.h"

/* The kernel that polls the words for which streams without a hardware queue wait. */
struct femur_value_watcher {
	struct femur_mutex lock;
	struct femur_stream *stream;
	struct femur_watch_block *first_block, *last_block;
	FEMUR_VECTOR(struct femur_watch *) free_watches;
	size_t capacity, waits;
	uint64_t last_ticket;
};

struct femur_launch_state {
	struct femur_mutex cooperative_lock; /* Keeps the packets of one such launch together. */
	struct femur_value_watcher watcher;
};

#endif
