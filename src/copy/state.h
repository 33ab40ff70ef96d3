/* What each device keeps for copies: see staging.c. */
#ifndef FEMUR_COPY_STATE_H
#define FEMUR_COPY_STATE_H

#include <sys/queue.h>

#include "util/lock.h"
#include "util/poller.h"

#define FEMUR_STAGING_SIZES 7

struct femur_copy_state {
	struct femur_poll_task trimmer;
	struct femur_mutex lock;
	struct femur_staging *idle[FEMUR_STAGING_SIZES];
	LIST_HEAD(, femur_staging_user) users;
	size_t idle_bytes, busy_bytes;
	bool trimming;
};

#endif
