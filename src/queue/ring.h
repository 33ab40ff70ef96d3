/*
 * The inside of a queue, and the only code that publishes packets to a GPU. Outside this folder,
 * launch/fast.c alone includes it, so that the usual launch is one function with no calls.
 */
#ifndef FEMUR_QUEUE_RING_H
#define FEMUR_QUEUE_RING_H

#include "hsa/doorbell.h"
#include "queue/fence.h"
#include "queue/kernarg.h"
#include "queue/traits.h"

#define FEMUR_KERNARG_CHUNKS 4
/* The GPU takes the rings' lines from the CPU's cache, so we ask for them some launches early. */
#define FEMUR_PREFETCH_AHEAD 8

/* What hardware queues and deferred queues do differently. All but the last need the lock. */
struct femur_queue_ops {
	/* Takes one step towards room for a packet and its arguments: see femur_queue_make_room. */
	enum femur_status (*make_room)(struct femur_queue *queue, size_t kernarg_bytes);
	/* Submits the next `count` slots, which are filled in but for the first word of the first.
	 */
	void (*publish)(struct femur_queue *queue, uint32_t first_word, size_t count);
	bool (*may_block)(struct femur_queue *queue, bool by_kernel);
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
	bool deferred, kernarg_in_vram;
	bool unacquired_writes; /* It has waited for foreign writes, and no fence acquired them. */
	/* Indexed by whether the kernel must acquire, and must release, at system scope. */
	uint16_t kernel_headers[2][2];
	uint64_t written; /* The position of the next packet. */
	/*
	 * Below this position, the ring has room for two more packets. The second slot is for a
	 * fence, so one can always be put behind the last packet.
	 */
	uint64_t writable;
	uint64_t generation;
	uint64_t next_carrier; /* A kernel at or after this position carries a fence unasked. */
	char *kernarg_next;
	size_t kernarg_left;
	uint64_t epoch; /* femur_foreign_write_epoch at the last acquire at system scope. */
	hsa_kernel_dispatch_packet_t *ring;
	uint64_t ring_mask;
	const struct femur_queue_ops *ops;
	struct femur_hardware_queue *hardware; /* It runs the packets, and may be this queue. */
	struct femur_device *device;

	_Atomic uint64_t completed; /* The position of the last fence that the host has seen. */
	struct femur_fence *first_pending, *last_pending;
	/* Fences that only this queue refers to. Using them again takes no atomic instruction. */
	struct femur_fence *spare_fences;
	unsigned spare_count;
	struct femur_fence_ref *first_awaited, *last_awaited; /* What its packets wait for. */
	unsigned waits_since_fence, fences_since_retiring;
	/* The position after the last request for a fence, and the packets between the last two. */
	uint64_t last_request, request_distance;
	uint64_t all_carry_until; /* Before this position, every kernel carries a fence. */
	/* Between these positions are packets that wait for the host or for another process. */
	uint64_t blocked_from;
	_Atomic uint64_t blocked_until;

	struct femur_queue_traits traits; /* They change only while the queue has no users. */
	struct femur_queue_attachments attachments;
	/* The latest copy that waits on the host for a fence of this queue: see dma.c. */
	struct femur_pending_dma *last_dma;
};

struct femur_hardware_queue {
	struct femur_queue queue;
	hsa_queue_t *hsa;
	struct femur_hsa_doorbell direct;
	/* The ring's size, or fewer slots if only those may be in use at once. */
	uint32_t capacity;
	bool intercepted;

	char *kernarg;
	unsigned chunk;
	uint64_t chunk_ends[FEMUR_KERNARG_CHUNKS]; /* The position that frees each for reuse. */

	struct femur_hostcall_link *_Atomic hostcall;
	_Atomic uint64_t hostcalls_until; /* Kernels before this position may make hostcalls. */

	unsigned index; /* Its place in the device's list, whose lock guards the rest. */
	unsigned users;
	/* How far set.c last found the queue to have got, and since when it has known that. */
	uint64_t progress, progress_ns;
	uint64_t probe; /* The end of a fence that may soon show the queue to be idle, or 0. */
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
 * The GPU may take a packet as soon as it sees the header, even before the doorbell. It takes them
 * in order, so the first header, which is one store, is written last. Stores to write-combined
 * memory are kept in that order only by an sfence (ROCr, amd_blit_kernel.cpp). ROCr has one before
 * each doorbell too.
 */
static inline void femur_ring_publish(struct femur_queue *queue, uint32_t first_word, size_t count,
				      bool write_combined)
{
	const struct femur_hardware_queue *hardware = (struct femur_hardware_queue *)queue;
	const struct femur_hsa_doorbell direct = hardware->direct;
	const uint64_t first = queue->written, end = first + count;

	queue->written = end;
	femur_prefetch_to_write(femur_ring_slot(queue, first + FEMUR_PREFETCH_AHEAD));
	if (likely(direct.bell))
		__atomic_store_n(direct.write_index, end, __ATOMIC_RELEASE);
	else
		femur_hsa.queue_store_write_index_relaxed(hardware->hsa, end);
	if (write_combined)
		__builtin_ia32_sfence();
	atomic_store_explicit((_Atomic uint32_t *)femur_ring_slot(queue, first), first_word,
			      memory_order_release);
	if (write_combined || likely(direct.bell))
		__builtin_ia32_sfence();
	if (likely(direct.bell))
		__atomic_store_n(direct.bell, end - 1, __ATOMIC_RELEASE);
	else
		femur_hsa.signal_store_screlease(hardware->hsa->doorbell_signal,
						 (hsa_signal_value_t)end - 1);
}

#endif
