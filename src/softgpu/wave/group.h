/* A workgroup. One thread at a time runs all of its waves, so LDS and barriers need no locks. */
#ifndef SOFTGPU_WAVE_GROUP_H
#define SOFTGPU_WAVE_GROUP_H

#include "code.h"
#include "launch.h"

/* The state that a host thread needs in order to run groups. */
struct interpreter {
	struct tlb tlb;
	struct code_cache code;
	u64 uncounted;
};

/* A group has room for the largest kernel, but only the pages that a kernel uses take memory. */
struct group {
	/* Links the group into the scheduler's lists. */
	struct group *next;
	/* How many of the grid's next groups the scheduler will run in this struct afterwards. */
	u32 successors;
	const struct launch *launch;
	u64 index;
	u32 slot;
	/* 0 until the group has first run. */
	u32 wave_count;
	/*
	 * After each barrier the order of the waves is reversed, since the last is still in cache.
	 */
	bool backwards;
	/* Whether the placement and the waves are still those of the grid's previous group. */
	bool follows;
	/* The scheduler notes here how long it has run without giving way, and whether it ever has.
	 */
	u64 head_start;
	bool has_waited;
	struct placement placement;
	struct barrier barrier;
	struct stop stop;
	struct wave_start starts[MAX_GROUP_SIZE / 32];
	_Alignas(64) u8 lds[MAX_LDS_SIZE];
	struct wave waves[MAX_GROUP_SIZE / 32];
};

enum group_state {
	GROUP_DONE,
	GROUP_PREEMPTED,
	/* It has been preempted, and seems to be spinning until another group or the host acts. */
	GROUP_WAITING,
	/* Each wave that can run has asked to sleep. */
	GROUP_ASLEEP,
	/* The reason is in group->stop. */
	GROUP_STOPPED,
};

void group_assign(struct group *group, const struct launch *launch, u64 index, u32 slot);

/* Gives a group that is done the grid's next index. */
void group_assign_next(struct group *group);

/* Runs the group for about `budget` instructions at most. The caller must have called vm_enter. */
enum group_state group_run(struct group *group, struct interpreter *interpreter, u64 budget,
			   u64 *spent);

/* Returns about how many instructions all waves have run. It is exported for benchmarks. */
u64 femur_softgpu_instructions(void);

#endif
