/* The packet processor of a compute queue, which runs the queue's packets one after another. */
#ifndef SOFTGPU_QUEUE_AQL_H
#define SOFTGPU_QUEUE_AQL_H

#include "dispatch.h"

struct queue;

struct aql_state {
	enum {
		AQL_READY,
		/* The scheduler is running the packet at the read index. */
		AQL_DISPATCHING,
		/* Waiting for ROCr to provide scratch memory, or to take it back. */
		AQL_NEEDS_SCRATCH,
		AQL_RETURNS_SCRATCH,
	} phase;
	u64 start_ticks;
	/* The number of packets since the last one that had a completion signal. */
	u64 unwatched;
	struct dispatch dispatch;
};

bool aql_advance(struct queue *queue, struct tlb *tlb);

/* Cancels the running dispatch, if there is one, and waits until its waves have stopped. */
void aql_cancel(struct aql_state *aql);

#endif
