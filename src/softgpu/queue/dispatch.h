/* The scheduler, which distributes the workgroups of all running dispatches over the workers. */
#ifndef SOFTGPU_QUEUE_DISPATCH_H
#define SOFTGPU_QUEUE_DISPATCH_H

#include <stdatomic.h>

#include "softgpu/wave/group.h"

struct task;

enum {
	MAX_RESIDENT_GROUPS = MAX_COMPUTE_UNITS * 32
};

struct dispatch {
	/* The submitter fills this in. */
	struct launch launch;
	/*
	 * Strict mode's record of the dispatch, and its limit on resident groups; else NULL and 0.
	 */
	struct task *task;
	unsigned int resident_cap;
	/* Why it ended early, if it did. The submitter may read this once the dispatch is over. */
	struct stop stop;

	/* The remaining fields belong to the scheduler, whose lock guards them. */
	struct dispatch_shadow *dispatch_shadow;
	u64 group_count;
	u64 groups_started;
	/* An estimate of the number of instructions that one group executes. */
	u64 group_cost;
	/* How often groups have given way since one that had done so came to its end. */
	u64 vain_turns;
	unsigned int resident;
	unsigned int resident_limit;
	u64 slots_taken[MAX_RESIDENT_GROUPS / 64];
	/* The list of resident groups that no worker is running, in the order of arrival. */
	struct group *parked;
	struct group *last_parked;
	struct dispatch *next;
	atomic_bool over;
};

/* The dispatch must not be moved or freed until it is over. */
void dispatch_submit(struct dispatch *dispatch);
bool dispatch_is_over(const struct dispatch *dispatch);
/* Stops the dispatch, and returns once it is over. */
void dispatch_cancel(struct dispatch *dispatch);

/* Runs workgroups for a fraction of a millisecond. Returns false if there were none to run. */
bool dispatch_run_slice(struct interpreter *interpreter);

#endif
