/* Routes each memory access through the model of the caches, and checks it. */
#ifndef SOFTGPU_STRICT_ACCESS_H
#define SOFTGPU_STRICT_ACCESS_H

#include "softgpu/hooks.h"

/*
 * The first is for the TLB of waves, and the second for that of packet processors and copy engines.
 */
extern const struct strict_hooks access_hooks_for_waves, access_hooks_for_queues;

struct group;
struct task;

/* Says whose accesses follow. */
void strict_enter_group(struct task *task, struct group *group);

#endif
