/* When a queue may go on: late, and if possible after work that was submitted later. */
#ifndef SOFTGPU_STRICT_PACE_H
#define SOFTGPU_STRICT_PACE_H

#include "softgpu/types.h"

/* One for each queue. Ready for use when zeroed. */
struct pace {
	bool busy;
	u64 resumes_ns;
	/* Until this time it also lets younger work go first. */
	u64 defers_until_ns;
};

/* True once in so many calls, as the seed has it. */
bool pace_chance(u32 one_in);

/* Whether a queue that has work may start it now. */
bool pace_allows(struct pace *pace);

/* It has no more work. */
void pace_rest(struct pace *pace);
/* It has taken a packet, or has found that it must wait for a signal. */
void pace_step(struct pace *pace, bool signalled);
void pace_block(struct pace *pace);

#endif
