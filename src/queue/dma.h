/* Copies by a GPU's DMA engines, which ROCr drives. */
#ifndef FEMUR_QUEUE_DMA_H
#define FEMUR_QUEUE_DMA_H

#include "queue/fence.h"

/* One run of bytes. Each end has the address that GPUs use, and the agent that owns the memory. */
struct femur_dma_copy {
	void *to;
	const void *from;
	size_t size;
	hsa_agent_t to_owner, from_owner;
};

/* Starts the copy once `after` is signaled, which may be NULL. Returns the fence of its end. */
enum femur_status femur_dma_start(struct femur_device *device, const struct femur_dma_copy *copy,
				  struct femur_fence *after, struct femur_fence **out_done);

#endif
