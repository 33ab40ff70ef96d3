/*
 * A hardware queue: its ring of AQL packets, its ring of kernel arguments, and what the host knows
 * of its progress. A position is a count of packets. Every fence has the barrier bit, so it vouches
 * for all before it.
 */
#ifndef FEMUR_DEVICE_QUEUE_H
#define FEMUR_DEVICE_QUEUE_H

#include <string.h>

#include "device/fence.h"

#define FEMUR_QUEUE_PACKETS 4096
/* No cache line holds the arguments of two launches. */
#define FEMUR_KERNARG_STEP 128
#define FEMUR_KERNARG_CHUNKS 4
#define FEMUR_KERNARG_CHUNK_BYTES KIB(256)

/* The GPU takes the rings' lines from the CPU's cache, so we ask for them some launches early. */
#define FEMUR_PREFETCH_AHEAD 8

#define FEMUR_CU_MASK_WORDS 16

/* Streams share a queue only if they agree on these. */
struct femur_queue_traits {
	enum femur_priority priority;
	bool cooperative;
	bool carrier; /* It runs the packets of backlogs, and no stream is bound to it. */
	/* A bit for each multiprocessor that it may use. All zeros stands for all. */
	uint32_t mask[FEMUR_CU_MASK_WORDS];
};

static inline bool femur_queue_masked(const struct femur_queue_traits *traits)
{
	static const uint32_t none[FEMUR_CU_MASK_WORDS];

	return memcmp(traits->mask, none, sizeof(none)) != 0;
}

/* Keeps a fence from being reused while the packet before `position` may still read it. */
struct femur_hold {
	struct femur_fence *fence;
	uint64_t position;
	struct femur_hold *next;
};

struct femur_queue {
	/* Guards everything but `completed`. Nobody waits for the GPU while holding it. */
	struct femur_lock lock;
	uint64_t written;
	uint64_t writable; /* Below this position, the ring has room for two more packets. */
	uint64_t episode;  /* Unique in the process, and new each time that the queue is held. */
	char *kernarg_next;
	size_t kernarg_left; /* In the open chunk. */
	uint64_t epoch;	     /* femur_fence_epoch at the last system-scope acquire. */
	hsa_queue_t *hsa;
	hsa_kernel_dispatch_packet_t *ring;
	uint64_t ring_mask;
	hsa_signal_t doorbell;
	/* By whether a kernel must acquire, and release, for the system. */
	uint16_t kernel_headers[2][2];
	bool safe; /* femur_machine.safe */
	bool kernarg_in_vram;
	bool ring_write_combined;
	bool foreign_writes; /* It has waited for some, and no fence has acquired them yet. */
	bool backlog;	     /* It is no hardware queue: see backlog.h. */
	bool indirect;	     /* Either of these two. */
	struct femur_queue *hardware; /* The one that runs its packets: itself, or a carrier. */

	_Atomic uint64_t completed;
	struct femur_fence *first_pending, *last_pending;
	/* Fences that packets of this queue wait on. */
	struct femur_hold *first_hold, *last_hold;
	unsigned holds_since_fence, fences_since_retiring;
	/* Between these positions are packets that wait for the host or for another process. */
	uint64_t held_from;
	_Atomic uint64_t held_until;
	struct femur_caller *caller; /* Runs its host functions. */

	char *kernarg;
	unsigned chunk;
	uint64_t chunk_ends[FEMUR_KERNARG_CHUNKS]; /* The position that frees each for reuse. */

	struct femur_device *device;
	unsigned index;			  /* In device->queues. */
	struct femur_queue_traits traits; /* Changes only while it has no users. */
	unsigned users;			  /* Under device->queues_lock. */
	void *_Atomic hostcall;		  /* The buffer through which its kernels call the host. */
	void (*expect_hostcalls)(struct femur_queue *queue, uint64_t until);
	/* Taken before `lock`, to keep several packets together on the cooperative queue. */
	struct femur_lock visit;

	/* Under the lock of the device's order of streams: what the null stream has to follow. */
	uint64_t departed;
	struct femur_queue *next_departed;
};

#define FEMUR_PACKET_HEADER(type, acquire, release) \
	(HSA_PACKET_TYPE_##type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER | \
	 HSA_FENCE_SCOPE_##acquire << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE | \
	 HSA_FENCE_SCOPE_##release << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE)

/* Whether it is known, under the lock, that one packet and its arguments fit. */
static inline bool femur_queue_has_room(const struct femur_queue *queue, size_t kernarg_bytes)
{
	return queue->written < queue->writable && kernarg_bytes <= queue->kernarg_left;
}

/* Makes that true if it can be done without waiting. Otherwise FEMUR_NOT_READY. */
enum femur_status femur_queue_find_room(struct femur_queue *queue, size_t kernarg_bytes);
bool femur_queue_has_slots(struct femur_queue *queue, uint64_t count);

/* Takes the lock, with room for one packet. On failure, FEMUR_NOT_READY too, it is not held. */
enum femur_status femur_queue_try_begin(struct femur_queue *queue);

static inline void femur_queue_end(struct femur_queue *queue)
{
	femur_unlock(&queue->lock);
}

static inline uint64_t femur_queue_written(struct femur_queue *queue)
{
	femur_lock(&queue->lock);

	uint64_t written = queue->written;

	femur_unlock(&queue->lock);
	return written;
}

/* Brings `completed` up to the last fence that has fired. */
void femur_queue_poll(struct femur_queue *queue);

/* From here on, all but the last two are for use between begin and end. */

/* Drops the fences and holds that the GPU has passed. */
void femur_queue_retire(struct femur_queue *queue);

/* `bytes` is a multiple of FEMUR_KERNARG_STEP. */
static inline char *femur_queue_take_kernarg(struct femur_queue *queue, size_t bytes)
{
	char *block = queue->kernarg_next;

	femur_prefetch_to_write(block + FEMUR_PREFETCH_AHEAD * FEMUR_KERNARG_STEP);
	queue->kernarg_next += bytes;
	queue->kernarg_left -= bytes;
	return block;
}

/* The slot of the next packet. Its first four bytes belong to femur_queue_publish. */
static inline void *femur_queue_slot(struct femur_queue *queue)
{
	return &queue->ring[queue->written & queue->ring_mask];
}

/* The GPU may start as soon as it sees the header, so that is one store, and the last. */
static inline void femur_queue_publish_word(struct femur_queue *queue, uint32_t word, bool combined)
{
	_Atomic uint32_t *first_word = femur_queue_slot(queue);
	uint64_t index = queue->written++;

	femur_prefetch_to_write(&queue->ring[(index + FEMUR_PREFETCH_AHEAD) & queue->ring_mask]);
	femur_hsa.queue_store_write_index_relaxed(queue->hsa, index + 1);
	if (combined)
		__builtin_ia32_sfence();
	atomic_store_explicit(first_word, word, memory_order_release);
	if (combined)
		__builtin_ia32_sfence();
	femur_hsa.signal_store_screlease(queue->doorbell, (hsa_signal_value_t)index);
}

FEMUR_COLD void femur_queue_publish_indirectly(struct femur_queue *queue, uint32_t word);

static inline void femur_queue_publish(struct femur_queue *queue, uint16_t header, uint16_t setup)
{
	const uint32_t word = header | (uint32_t)setup << 16;

	if (unlikely(queue->indirect))
		femur_queue_publish_indirectly(queue, word);
	else
		femur_queue_publish_word(queue, word, false);
}

/* Makes sure that arguments have arrived in VRAM. `last_byte` is a spare one behind them. */
FEMUR_COLD void femur_queue_flush_kernarg(volatile char *last_byte);

/* What the host, a DMA engine or another GPU writes is not in this GPU's cache hierarchy. */
static inline void femur_queue_expect_foreign_writes(struct femur_queue *queue)
{
	queue->epoch = 0;
	queue->foreign_writes = true;
}

/* The header of the next kernel. */
static inline uint16_t femur_queue_kernel_header(struct femur_queue *queue, bool fenced)
{
	uint64_t epoch = atomic_load_explicit(&femur_fence_epoch, memory_order_acquire);
	bool stale = epoch != queue->epoch;

	queue->epoch = epoch;
	return queue->kernel_headers[stale][fenced];
}

/* Makes a fence of the next packet, which must release at system scope and carry the signal. */
enum femur_status femur_queue_attach_fence(struct femur_queue *queue, hsa_signal_t *out_signal);
/* Appends a packet that does nothing but fire a fence, which becomes queue->last_pending. */
enum femur_status femur_queue_append_fence(struct femur_queue *queue);
/* Appends a packet that holds the queue until `fence` fires. If `fenced`, it is a fence too. */
enum femur_status femur_queue_append_wait(struct femur_queue *queue, struct femur_fence *fence,
					  bool fenced);

/*
 * Says that the next packet, which must be a fence, waits for something that may take for ever. The
 * work before it gets a fence of its own, for which there is always room, so that nobody has to
 * wait longer than for that.
 */
enum femur_status femur_queue_hold(struct femur_queue *queue);
/* Whether such a packet is still to be passed. */
bool femur_queue_held(struct femur_queue *queue);
uint64_t femur_queue_new_episode(void);

/*
 * Gives a reference to a fence that covers `position`, appending one if there is none, or NULL if
 * that work is known to be complete.
 */
enum femur_status femur_queue_cover(struct femur_queue *queue, uint64_t position,
				    struct femur_fence **out_fence);
/* The same, taking the lock itself. FEMUR_NOT_READY if a fence has no room. */
enum femur_status femur_queue_try_fence(struct femur_queue *queue, uint64_t position,
					struct femur_fence **out_fence);
/* The same, waiting for room. */
enum femur_status femur_queue_fence(struct femur_queue *queue, uint64_t position,
				    struct femur_fence **out_fence);

#endif
