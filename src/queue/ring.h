/*
 * The inside of a queue, and the only code that publishes packets to a GPU. Outside this folder,
 * launch/fast.c alone includes it, so that the usual launch is one function with no calls but
 * ROCr's.
 */
#ifndef FEMUR_QUEUE_RING_H
#define FEMUR_QUEUE_RING_H

#include "queue/fence.h"
#include "queue/kernarg.h"
#include "queue/traits.h"

#define FEMUR_KERNARG_CHUNKS 4
/* The GPU takes the rings' lines from the CPU's cache, so we ask for them some launches early. */
#define FEMUR_PREFETCH_AHEAD 8

/* What a hardware queue and a deferred queue do differently. The lock is held for all but the last.
 */
struct femur_queue_ops {
	/* Takes one step towards room for a packet and its arguments: see femur_queue_make_room. */
	enum femur_status (*make_room)(struct femur_queue *queue, size_t kernarg_bytes);
	/* Submits the next `count` slots, which are filled in but for their first words. */
	void (*publish)(struct femur_queue *queue, const uint32_t *first_words, size_t count);
	bool (*may_block)(struct femur_queue *queue, bool by_kernel);
	bool (*should_leave)(struct femur_queue *queue, uint64_t tail);
	void (*release)(struct femur_queue *queue);
};

/* Keeps a fence from being reused while the packet before `position` may still read it. */
struct femur_fence_ref {
	struct femur_fence *fence;
	uint64_t position;
	struct femur_fence_ref *next;
};

struct femur_queue {
	struct femur_spinlock lock; /* It guards every field that is not atomic or constant. */
	/* The queue is a hardware queue whose ring is not write-combined: see launch/fast.c. */
	bool has_fast_path;
	bool kernarg_in_vram;
	bool unacquired_writes; /* It has waited for foreign writes, and no fence acquired them. */
	/* Indexed by whether the kernel must acquire, and must release, at system scope. */
	uint16_t kernel_headers[2][2];
	uint64_t written;  /* The position of the next packet. */
	uint64_t writable; /* Below this position, the ring has room for two more packets. */
	uint64_t generation;
	char *kernarg_next;
	size_t kernarg_left;
	uint64_t epoch; /* femur_foreign_write_epoch at the last acquire at system scope. */
	hsa_kernel_dispatch_packet_t *ring;
	uint64_t ring_mask;
	const struct femur_queue_ops *ops;
	struct femur_hardware_queue *hardware; /* It runs the packets: this queue, or its drain. */
	struct femur_device *device;

	_Atomic uint64_t completed; /* The position of the last fence that the host has seen. */
	struct femur_fence *first_pending, *last_pending;
	struct femur_fence_ref *first_awaited, *last_awaited; /* What its packets wait for. */
	unsigned waits_since_fence, fences_since_retiring;
	/* Between these positions are packets that wait for the host or for another process. */
	uint64_t blocked_from;
	_Atomic uint64_t blocked_until;

	struct femur_queue_traits traits; /* They change only while the queue has no users. */
	struct femur_sync_list_entry list_entry;
};

struct femur_hardware_queue {
	struct femur_queue queue;
	hsa_queue_t *hsa;
	hsa_signal_t doorbell;

	char *kernarg;
	unsigned chunk;
	uint64_t chunk_ends[FEMUR_KERNARG_CHUNKS]; /* The position that frees each for reuse. */

	unsigned index; /* Its place in the device's list. */
	unsigned users; /* Guarded by the lock of that list. */
	struct femur_mutex sequence_lock;
	struct femur_hostcall_link *_Atomic hostcall;
};

#define FEMUR_BARRIER_BIT (1u << HSA_PACKET_HEADER_BARRIER)
#define FEMUR_PACKET_HEADER(type, acquire, release) \
	(HSA_PACKET_TYPE_##type << HSA_PACKET_HEADER_TYPE | FEMUR_BARRIER_BIT | \
	 HSA_FENCE_SCOPE_##acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
	 HSA_FENCE_SCOPE_##release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

static inline bool femur_ring_has_room(const struct femur_queue *queue, size_t kernarg_bytes)
{
	return queue->written < queue->writable && kernarg_bytes <= queue->kernarg_left;
}

static inline char *femur_ring_take_kernarg(struct femur_queue *queue, size_t bytes)
{
	char *block = queue->kernarg_next;

	femur_prefetch_to_write(block + FEMUR_PREFETCH_AHEAD * FEMUR_KERNARG_STEP);
	queue->kernarg_next += bytes;
	queue->kernarg_left -= bytes;
	return block;
}

static inline hsa_kernel_dispatch_packet_t *femur_ring_slot(struct femur_queue *queue,
							    uint64_t position)
{
	return &queue->ring[position & queue->ring_mask];
}

/* Copies all of a packet but its first word, which holds the header, into a slot. */
static inline void femur_ring_fill(struct femur_queue *queue, uint64_t position, const void *packet)
{
	memcpy((uint32_t *)femur_ring_slot(queue, position) + 1, (const uint32_t *)packet + 1,
	       sizeof(*queue->ring) - sizeof(uint32_t));
}

/* The header of the next kernel. A kernel that carries a fence must release at system scope. */
static inline uint16_t femur_ring_kernel_header(struct femur_queue *queue, bool carries_fence)
{
	uint64_t epoch = atomic_load_explicit(&femur_foreign_write_epoch, memory_order_acquire);
	bool stale = epoch != queue->epoch;

	queue->epoch = epoch;
	return queue->kernel_headers[stale][carries_fence];
}

/*
 * The GPU may take a packet as soon as it sees the header, even before the doorbell. So all bodies
 * are in place before any header, and each header is one store. Stores to write-combined memory
 * are kept in that order only by an sfence (ROCr, amd_blit_kernel.cpp).
 */
static inline void femur_ring_publish(struct femur_queue *queue, const uint32_t *first_words,
				      size_t count, bool write_combined)
{
	const struct femur_hardware_queue *hardware = (struct femur_hardware_queue *)queue;
	const uint64_t first = queue->written, end = first + count;

	queue->written = end;
	femur_prefetch_to_write(femur_ring_slot(queue, first + FEMUR_PREFETCH_AHEAD));
	femur_hsa.queue_store_write_index_relaxed(hardware->hsa, end);
	if (write_combined)
		__builtin_ia32_sfence();
	for (size_t i = 0; i < count; i++)
		atomic_store_explicit((_Atomic uint32_t *)femur_ring_slot(queue, first + i),
				      first_words[i], memory_order_release);
	if (write_combined)
		__builtin_ia32_sfence();
	femur_hsa.signal_store_screlease(hardware->doorbell, (hsa_signal_value_t)end - 1);
}

#endif
