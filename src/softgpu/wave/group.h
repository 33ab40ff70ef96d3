/* A workgroup. One thread at a time runs all of its waves, so LDS and barriers need no locks. */
#ifndef SOFTGPU_WAVE_GROUP_H
#define SOFTGPU_WAVE_GROUP_H

#include "code.h"
#include "launch.h"

/* What a thread needs in order to run groups. */
struct core {
	struct tlb tlb;
	struct code_cache code;
	u64 uncounted;
};

/* It has room for the largest kernel, but only the pages that a kernel uses become resident. */
struct group {
	/* For the scheduler's lists. */
	struct group *next;
	/* Also the scheduler's: how many of the grid's next groups are to run here in turn. */
	u32 successors;
	const struct launch *launch;
	u64 index;
	u32 slot;
	/* 0 until the group has first run. */
	u32 wave_count;
	/* After a barrier the last wave goes first, since the host's cache has its registers. */
	bool backwards;
	struct stop stop;
	_Alignas(64) u8 lds[MAX_LDS_SIZE];
	struct wave waves[MAX_GROUP_SIZE / 32];
};

enum group_state {
	GROUP_DONE,
	GROUP_PREEMPTED,
	/* Each wave that can run has asked to sleep. */
	GROUP_ASLEEP,
	/* The reason is in group->stop. */
	GROUP_STOPPED,
};

void group_assign(struct group *group, const struct launch *launch, u64 index, u32 slot);

/* Runs about a budget of instructions at most. The core's TLB must have been entered. */
enum group_state group_run(struct group *group, struct core *core, u64 budget, u64 *spent);

/* Exported, for benchmarks: the instructions that all waves have run, but for the last few. */
u64 femur_softgpu_instructions(void);

#endif
