/*
 * Engines are the GPU's threads, at most one for each core. All are alike: each gives every queue a
 * turn, runs a slice of workgroups, and repeats. So no packet waits long for a kernel, and a small
 * kernel runs on the thread that found it.
 */
#ifndef SOFTGPU_QUEUE_ENGINE_H
#define SOFTGPU_QUEUE_ENGINE_H

/* Starts the first engine, unless there is one. */
void engine_start(void);

/* Wakes or starts one more engine, if a core is left for it. */
void engine_recruit(void);

/* Cuts short the doze of an idle GPU, because a doorbell may have been rung. */
void engine_nudge(void);

#endif
