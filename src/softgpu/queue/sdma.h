/* The copy engine. */
#ifndef SOFTGPU_QUEUE_SDMA_H
#define SOFTGPU_QUEUE_SDMA_H

#include "queue.h"

bool sdma_advance(struct queue *queue, struct tlb *tlb);

#endif
