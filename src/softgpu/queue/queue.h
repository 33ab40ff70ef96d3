/* User queues: what AQL and SDMA queues share, and the table of them all. */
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

/* No program rings this value, whereas the first ring of an AQL queue is 0. */
#define DOORBELL_SILENT UINT64_MAX

struct queue {
	/* Whoever set this may use the other fields. Engines skip a queue that is claimed. */
	atomic_bool claimed;
	bool exists;
	bool enabled;
	/* Stopped for good, by a fault or an error. */
	bool halted;
	/* Consumes what it can without blocking, and says whether it got anywhere. */
	bool (*advance)(struct queue *queue, struct tlb *tlb);
	const struct gpu *gpu;
	u32 id;
	u32 type;
	/* What its dispatches are given: see struct launch. */
	struct gws *gws;
	u64 units;

	u64 *doorbell;
	u64 last_rung;
	u64 ring_address;
	u64 ring_size;
	u64 read_pointer_address;
	u64 write_pointer_address;
	u64 save_area_address;
	/* Packets for AQL and bytes for SDMA; they never wrap. write is as of the last doorbell. */
	u64 read;
	u64 write;
	/* If not 0, the queue is left alone until this time. */
	u64 resting_until_ns;

	struct aql_state aql;
};

/* The ioctls. Each returns 0 or an error number. */
int queue_create(struct kfd_ioctl_create_queue_args *args);
int queue_update(const struct kfd_ioctl_update_queue_args *args);
int queue_set_units(const struct kfd_ioctl_set_cu_mask_args *args);
int queue_allocate_gws(struct kfd_ioctl_alloc_queue_gws_args *args);
int queue_destroy(const struct kfd_ioctl_destroy_queue_args *args);

/* Gives each queue a turn, and says whether any got anywhere. Any thread may call it. */
bool queue_advance_all(struct tlb *tlb);

/* Brings queue->write up to date, if the doorbell has been rung. */
void queue_answer_doorbell(struct queue *queue, struct tlb *tlb);

/* Halts the queue and tells the program of the fault. */
void queue_fault(struct queue *queue, const struct fault *fault);

/* vm_translate for the queue's own accesses. NULL means that the queue has faulted. */
INLINE void *queue_reach(struct queue *queue, struct tlb *tlb, u64 address, u64 size,
			 enum access access)
{
	void *pointer = vm_translate(tlb, address, size, access);

	if (!pointer)
		queue_fault(queue, &tlb->fault);
	return pointer;
}

#endif
