/* The packet processor of a compute queue. It runs the queue's packets one after another. */
#ifndef SOFTGPU_QUEUE_AQL_H
#define SOFTGPU_QUEUE_AQL_H

#include "dispatch.h"

struct queue;

struct aql_state {
	enum {
		AQL_READY,
		/* The packet at the read index is with the scheduler. */
		AQL_DISPATCHING,
		/* Waiting for ROCr to provide scratch memory, or to take it back. */
		AQL_NEEDS_SCRATCH,
		AQL_RETURNS_SCRATCH,
	} phase;
	u64 start_ticks;
	/* Packets since the last one that had a completion signal. */
	u64 unwatched;
	struct dispatch dispatch;
};

bool aql_advance(struct queue *queue, struct tlb *tlb);

/* Ends the running dispatch, if there is one, and waits until its waves are gone. */
void aql_cancel(struct aql_state *aql);

#endif
