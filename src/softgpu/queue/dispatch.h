/* The scheduler: it shares out the workgroups of all running dispatches among the engines. */
#ifndef SOFTGPU_QUEUE_DISPATCH_H
#define SOFTGPU_QUEUE_DISPATCH_H

#include <stdatomic.h>

#include "softgpu/wave/group.h"

struct task;

enum {
	MAX_RESIDENT_GROUPS = 256
};

struct dispatch {
	/* The submitter fills this in. */
	struct launch launch;
	/* Strict mode's view of it and a further limit on its resident groups, or NULL and 0. */
	struct task *task;
	unsigned int resident_cap;
	/* Why it ended early, if it did. The submitter may read this once the dispatch is over. */
	struct stop stop;

	/* The rest is the scheduler's, under its lock. */
	struct inspection *inspection;
	u64 group_count;
	u64 groups_started;
	/* The instructions that a group has lately taken. */
	u64 group_cost;
	unsigned int resident;
	unsigned int resident_limit;
	u64 slots_taken[MAX_RESIDENT_GROUPS / 64];
	/* Resident groups that no engine is running, longest waiting first. */
	struct group *parked;
	struct group *last_parked;
	struct dispatch *next;
	atomic_bool over;
};

/* The dispatch must stay where it is until it is over. */
void dispatch_submit(struct dispatch *dispatch);
bool dispatch_is_over(const struct dispatch *dispatch);
/* Returns once the dispatch is over. */
void dispatch_cancel(struct dispatch *dispatch);

/* Runs workgroups for a fraction of a millisecond. False if there were none to run. */
bool dispatch_run_slice(struct core *core);

#endif
