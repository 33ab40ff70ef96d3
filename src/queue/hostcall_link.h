/*
 * Ties a device's queues to the thread that serves the hostcalls of their kernels. That thread
 * polls while such kernels may be running, and sleeps otherwise, so submitting one has to wake it.
 */
#ifndef FEMUR_QUEUE_HOSTCALL_LINK_H
#define FEMUR_QUEUE_HOSTCALL_LINK_H

#include "queue/fence.h"

/*
 * Each hardware queue gets a buffer of its own, since the waves of a preempted queue keep their
 * places in it. A packet that moves to another queue after it was written still works.
 */
struct femur_hostcall_link {
	void *buffer;	       /* Kernels get this as a hidden argument. */
	hsa_signal_t doorbell; /* Any change of its value wakes the thread. */
	atomic_bool *asleep;   /* The thread sets this before it sleeps with no timeout. */
};

/* Both are for a hardware queue, which starts with no link. */
void femur_queue_set_hostcall_link(struct femur_queue *queue, struct femur_hostcall_link *link);
struct femur_hostcall_link *femur_queue_hostcall_link(const struct femur_queue *queue);

/* Says that the kernels submitted so far may make hostcalls. The caller holds the queue's lock. */
void femur_queue_expect_hostcalls(struct femur_queue *queue);
/* Whether such a kernel of the device is not known to have ended. */
bool femur_device_expects_hostcalls(const struct femur_device *device);

#endif
