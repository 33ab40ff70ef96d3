/* The packet processor of a compute queue, which runs the queue's packets one after another. */
#ifndef SOFTGPU_QUEUE_AQL_H
#define SOFTGPU_QUEUE_AQL_H

#include "queue.h"

bool aql_advance(struct queue *queue, struct tlb *tlb);

/* Cancels the running dispatch, if there is one, and waits until its waves have stopped. */
void aql_cancel(struct aql_state *aql);

#endif
