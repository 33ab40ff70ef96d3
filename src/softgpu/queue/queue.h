/* The state that AQL and SDMA queues have in common. */
#ifndef SOFTGPU_QUEUE_QUEUE_H
#define SOFTGPU_QUEUE_QUEUE_H

#include <hsa/amd_hsa_queue.h>
#include <linux/kfd_ioctl.h>
#include <stdatomic.h>

#include "dispatch.h"
#include "softgpu/driver/storage.h"
#include "softgpu/driver/vm.h"

/* A queue's id is also its place in the doorbell page. */
enum {
	MAX_QUEUES = DOORBELL_PAGE_SIZE / sizeof(u64)
};

/* So many kernels of a queue can run beside its oldest. */
enum {
	MAX_OVERLAPS = 15
};

/* A doorbell's initial value. No program writes it, whereas an AQL queue's first write is 0. */
#define DOORBELL_UNWRITTEN UINT64_MAX

/* The state of a compute queue's packet processor. */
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
	u64 unsignalled;
	struct dispatch dispatch;
	/*
	 * Kernels without the barrier bit start while the one at the read index runs. Those before
	 * `started` have done so, and each bit of `overlapping` marks a slot with one that is not
	 * over.
	 */
	u64 started;
	u32 overlapping;
	struct dispatch overlaps[MAX_OVERLAPS];
};

struct queue {
	/* A lock: the thread that set it may use the other fields. Workers skip a claimed queue. */
	atomic_bool claimed;
	bool exists;
	bool enabled;
	/* True once a fault or an error has stopped the queue for good. */
	bool halted;
	/* Processes what it can without blocking, and returns whether it made progress. */
	bool (*advance)(struct queue *queue, struct tlb *tlb);
	const struct gpu *gpu;
	u32 id;
	u32 type;
	/* These two are passed on to the queue's dispatches: see struct launch. */
	struct gws *gws;
	struct cu_mask cu_mask;

	u64 *doorbell;
	u64 last_doorbell;
	u64 ring_address;
	u64 ring_size;
	u64 read_pointer_address;
	u64 write_pointer_address;
	u64 save_area_address;
	/*
	 * The read and write indices count packets for AQL and bytes for SDMA, and never wrap. The
	 * write index is the one that was read at the last doorbell.
	 */
	u64 read;
	u64 write;
	/* If this is not 0, the queue is not polled before that time. */
	u64 next_poll_ns;

	struct aql_state aql;
};

/* The address of the amd_queue_t that a compute queue shares with ROCr. */
INLINE u64 queue_shared_address(const struct queue *queue)
{
	return queue->read_pointer_address - offsetof(amd_queue_t, read_dispatch_id);
}

/* Brings queue->write up to date, if the doorbell has been rung. */
void queue_read_doorbell(struct queue *queue, struct tlb *tlb);

/* Halts the queue and tells the program of the fault. */
void queue_fault(struct queue *queue, const struct fault *fault);

/* Translates an access by the packet processor. On a fault, halts the queue and returns NULL. */
INLINE void *queue_translate(struct queue *queue, struct tlb *tlb, u64 address, u64 size,
			     enum access access)
{
	void *pointer = vm_translate(tlb, address, size, access);

	if (!pointer)
		queue_fault(queue, &tlb->fault);
	return pointer;
}

#endif
