/*
 * Copies by a GPU's DMA engines, which ROCr drives. An engine runs in order, so a copy that is not
 * ready would hold up all that come after it. Such a copy gets an engine to itself where ROCr lets
 * us choose engines and one is to spare. Otherwise it stays on the host until it is ready.
 */
#ifndef FEMUR_QUEUE_DMA_H
#define FEMUR_QUEUE_DMA_H

#include "queue/fence.h"

struct femur_dma_end {
	void *address;		     /* This is the address that GPUs use. */
	struct femur_device *device; /* The GPU that has the memory, or that host memory is near. */
	bool on_host;
};

/* One run of bytes, of which at least one end is on a GPU. */
struct femur_dma_copy {
	struct femur_dma_end to, from;
	size_t size;
};

/* Starts the copy now, and returns the fence of its end. */
enum femur_status femur_dma_start(const struct femur_dma_copy *copy, struct femur_fence **out_done);
/*
 * The same, once the fence of a queue is signaled, which may be NULL. If the copy would have to
 * stay on the host and `may_stay` is false, this returns FEMUR_NOT_READY and does nothing.
 */
enum femur_status femur_dma_start_after(const struct femur_dma_copy *copy,
					struct femur_fence *after, bool may_stay,
					struct femur_fence **out_done);

#endif
