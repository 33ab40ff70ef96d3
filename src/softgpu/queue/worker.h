/*
 * Workers are the threads that do the GPU's work, at most one for each host core. All run the same
 * loop, which polls every queue and then runs workgroups for one time slice. So no packet waits
 * long behind a kernel, and a small kernel runs on the thread that found its packet.
 */
#ifndef SOFTGPU_QUEUE_WORKER_H
#define SOFTGPU_QUEUE_WORKER_H

#include "softgpu/wave/group.h"

typedef bool worker_function(struct interpreter *interpreter);

/*
 * Starts the first worker, unless it is running. Workers call the function over and over; it
 * returns whether it made progress.
 */
void worker_start(worker_function *function);

/* Wakes or starts one more worker, if a core is left for it. */
void worker_wake(void);

/* Makes an idle GPU poll at once, because a doorbell may have been rung. */
void worker_poll_now(void);

#endif
