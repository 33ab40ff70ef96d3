/* The state that AQL and SDMA queues have in common. */
#ifndef SOFTGPU_QUEUE_QUEUE_H
#define SOFTGPU_QUEUE_QUEUE_H

#include <linux/kfd_ioctl.h>
#include <stdatomic.h>

#include "aql.h"
#include "softgpu/driver/storage.h"
#include "softgpu/driver/vm.h"

/* A queue's id is also its place in the doorbell page. */
enum {
	MAX_QUEUES = DOORBELL_PAGE_SIZE / sizeof(u64)
};

/* A doorbell's initial value. No program writes it, whereas an AQL queue's first write is 0. */
#define DOORBELL_SILENT UINT64_MAX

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
	u64 units;

	u64 *doorbell;
	u64 last_rung;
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
	u64 resting_until_ns;

	struct aql_state aql;
};

/* The ioctls. Each returns 0 or an error number. */
int queue_create(struct kfd_ioctl_create_queue_args *args);
int queue_update(const struct kfd_ioctl_update_queue_args *args);
int queue_set_units(const struct kfd_ioctl_set_cu_mask_args *args);
int queue_allocate_gws(struct kfd_ioctl_alloc_queue_gws_args *args);
int queue_destroy(const struct kfd_ioctl_destroy_queue_args *args);

/* Polls each queue once, and returns whether any made progress. Any thread may call it. */
bool queue_advance_all(struct tlb *tlb);

/* Brings queue->write up to date, if the doorbell has been rung. */
void queue_answer_doorbell(struct queue *queue, struct tlb *tlb);

/* Halts the queue and tells the program of the fault. */
void queue_fault(struct queue *queue, const struct fault *fault);

/* Translates an access by the packet processor. On a fault, halts the queue and returns NULL. */
INLINE void *queue_reach(struct queue *queue, struct tlb *tlb, u64 address, u64 size,
			 enum access access)
{
	void *pointer = vm_translate(tlb, address, size, access);

	if (!pointer)
		queue_fault(queue, &tlb->fault);
	return pointer;
}

#endif
