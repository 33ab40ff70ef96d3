/*
 * Ties a hardware queue to the thread that serves the hostcalls of its kernels. That thread polls
 * while such kernels may be running, and sleeps otherwise, so submitting one has to wake it.
 */
#ifndef FEMUR_QUEUE_HOSTCALL_LINK_H
#define FEMUR_QUEUE_HOSTCALL_LINK_H

#include "queue/fence.h"

struct femur_hostcall_link {
	void *buffer;		     /* Kernels get this as a hidden argument. */
	hsa_signal_t doorbell;	     /* Any change of its value wakes the thread. */
	atomic_bool *asleep;	     /* The thread sets this before it sleeps with no timeout. */
	_Atomic uint64_t used_until; /* Kernels before this position may use the buffer. */
};

/* Both refer to the hardware queue that runs the queue's packets. It starts with no link. */
void femur_queue_set_hostcall_link(struct femur_queue *queue, struct femur_hostcall_link *link);
struct femur_hostcall_link *femur_queue_hostcall_link(const struct femur_queue *queue);

/* Says that the kernels submitted so far may make hostcalls. The caller holds the queue's lock. */
void femur_queue_expect_hostcalls(struct femur_queue *queue);

#endif
