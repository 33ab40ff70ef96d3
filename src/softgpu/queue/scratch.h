/*
 * The firmware's side of the scratch memory that ROCr gives a queue. Newer firmware lets ROCr take
 * that memory back at any time, as AqlQueue::AsyncReclaimMainScratch in ROCr describes.
 */
#ifndef SOFTGPU_QUEUE_SCRATCH_H
#define SOFTGPU_QUEUE_SCRATCH_H

#include "queue.h"

/* Tells ROCr whether the firmware lets it reclaim scratch memory. */
void scratch_connect_queue(const struct gpu *gpu, amd_queue_t *shared);

/* If this is true, ROCr frees scratch memory once the read index has passed its last user. */
bool scratch_is_reclaimable(const amd_queue_t *shared);

struct scratch scratch_of_queue(const struct gpu *gpu, const amd_queue_t *shared);

/*
 * Records that the packet with this id uses the queue's scratch memory. Returns false if ROCr is
 * taking that memory back, so that the packet must ask for more.
 */
bool scratch_claim(const struct gpu *gpu, amd_queue_t *shared, u64 id);

#endif
