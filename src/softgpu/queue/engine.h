/*
 * Workers are the threads that do the GPU's work, at most one for each host core. All run the same
 * loop, which polls every queue and then runs workgroups for one time slice. So no packet waits
 * long behind a kernel, and a small kernel runs on the thread that found its packet.
 */
#ifndef SOFTGPU_QUEUE_ENGINE_H
#define SOFTGPU_QUEUE_ENGINE_H

/*
 * Starts the first worker, unless it is running. Workers call the function over and over; it
 * returns whether it made progress.
 */
void engine_start(void);

/* Wakes or starts one more worker, if a core is left for it. */
void engine_recruit(void);

/* Makes an idle GPU poll at once, because a doorbell may have been rung. */
void engine_nudge(void);

#endif
