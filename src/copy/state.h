/* What each device keeps for copies. */
#ifndef FEMUR_COPY_STATE_H
#define FEMUR_COPY_STATE_H

#include "util/lock.h"

struct femur_copy_state {
	struct femur_mutex lock;
	struct femur_staging *staging; /* The buffers that no copy has taken, the oldest first. */
};

#endif
