/*
 * Delays queues at random, to expose programs that count on the GPU being prompt. A queue starts
 * late and, where it can, lets work that was submitted later go first.
 */
#ifndef SOFTGPU_STRICT_DELAY_H
#define SOFTGPU_STRICT_DELAY_H

#include "softgpu/types.h"

/* Each queue has one, which is ready for use when zeroed. */
struct queue_delay {
	/* True from when the queue is seen to have work until it has none left. */
	bool busy;
	u64 resumes_ns;
	/* Until this time, the queue also yields to the queue that was given work most recently. */
	u64 yields_until_ns;
};

/* Returns true for about one in so many calls. The seed decides which. */
bool delay_chance(u32 one_in);

/* Returns whether a queue that has work may run it now. */
bool delay_is_over(struct queue_delay *delay);

/* Records that the queue has no more work. */
void delay_note_idle(struct queue_delay *delay);
/* Records that the queue has completed a packet, and now and then stalls it. */
void delay_note_packet(struct queue_delay *delay, bool signalled);
/* Records that the queue must wait for a signal. It looks again after a short delay. */
void delay_note_blocked(struct queue_delay *delay);

#endif
