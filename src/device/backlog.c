#include "device/backlog.h"

#include <sys/queue.h>

#include "device/machine.h"
#include "device/watch.h"

#define FIRST_RING_PACKETS 8
/* ROCr's calls get slower with each allocation, so first blocks are cut from larger ones. */
#define SMALL_BLOCK_BYTES KIB(2)
#define SLAB_BYTES KIB(256)
/* So many packets go to the carrier together or not at all. A cooperative launch has fewer. */
#define BATCH_PACKETS 64

struct block {
	char *base;
	size_t bytes;
	uint64_t end; /* The position that frees it, once it is closed. */
	struct block *next;
};

/* Positions go on across reuse, so that one from an earlier life counts as passed. */
struct backlog {
	struct femur_queue queue;
	struct femur_watch watch;
	LIST_ENTRY(backlog) link; /* Under device->queues_lock. */
	/* The rest is under the queue's lock. */
	bool watched, released;
	uint64_t forwarded;
	struct block *blocks; /* Of arguments, the open one first. */
};

static LIST_HEAD(, backlog) in_use[FEMUR_MAX_DEVICES], spare[FEMUR_MAX_DEVICES];

static struct stock {
	struct femur_lock lock;
	struct block *spare;
	char *uncut, *end;
} stocks[FEMUR_MAX_DEVICES];

static struct backlog *backlog_of(struct femur_queue *queue)
{
	return (struct backlog *)queue;
}

static enum femur_status grow_ring(struct backlog *backlog)
{
	struct femur_queue *queue = &backlog->queue;
	uint64_t size = queue->ring ? queue->ring_mask + 1 : 0;

	if (2 * (queue->written - backlog->forwarded + 2) > size) {
		size = MAX(2 * size, FIRST_RING_PACKETS);

		hsa_kernel_dispatch_packet_t *ring = reallocarray(NULL, size, sizeof(*ring));

		if (!ring)
			return FEMUR_NO_MEMORY;
		for (uint64_t at = backlog->forwarded; queue->ring && at < queue->written; at++)
			ring[at & (size - 1)] = queue->ring[at & queue->ring_mask];
		free(queue->ring);
		queue->ring = ring;
		queue->ring_mask = size - 1;
	}
	queue->writable = backlog->forwarded + queue->ring_mask - 1;
	return FEMUR_OK;
}

static void free_blocks(const struct femur_queue *queue, struct block **link)
{
	struct stock *stock = &stocks[queue->device->ordinal];

	for (struct block *block; (block = *link);) {
		*link = block->next;
		if (block->bytes == SMALL_BLOCK_BYTES) {
			femur_lock(&stock->lock);
			block->next = stock->spare;
			stock->spare = block;
			femur_unlock(&stock->lock);
		} else {
			femur_hsa.amd_memory_pool_free(block->base);
			free(block);
		}
	}
}

/* Caller holds the stock's lock. */
static enum femur_status cut(const struct femur_queue *queue, struct stock *stock, char **out_base)
{
	if (stock->uncut == stock->end) {
		enum femur_status status =
			femur_queue_allocate_kernarg(queue, SLAB_BYTES, out_base);

		if (status)
			return status;
		stock->uncut = *out_base;
		stock->end = stock->uncut + SLAB_BYTES;
	}
	*out_base = stock->uncut;
	stock->uncut += SMALL_BLOCK_BYTES;
	return FEMUR_OK;
}

/* NULL if memory ran out. */
static struct block *new_block(const struct femur_queue *queue, size_t bytes)
{
	struct stock *stock = &stocks[queue->device->ordinal];
	const bool small = bytes == SMALL_BLOCK_BYTES;

	femur_lock(&stock->lock);

	struct block *block = small ? stock->spare : NULL;

	if (block) {
		stock->spare = block->next;
	} else if ((block = malloc(sizeof(*block)))) {
		block->bytes = bytes;
		if (small ? cut(queue, stock, &block->base)
			  : femur_queue_allocate_kernarg(queue, bytes, &block->base)) {
			free(block);
			block = NULL;
		}
	}
	femur_unlock(&stock->lock);
	return block;
}

/* As on a hardware queue, a fence closes a block of arguments. */
static enum femur_status open_block(struct backlog *backlog, size_t bytes)
{
	struct femur_queue *queue = &backlog->queue;
	struct block *last = backlog->blocks, **old = &backlog->blocks;

	if (last) {
		enum femur_status status = femur_queue_append_fence(queue);

		if (status)
			return status;
		last->end = queue->written;
		bytes = MAX(bytes, MIN(4 * last->bytes, FEMUR_KERNARG_CHUNK_BYTES));
	}

	struct block *block = new_block(queue, ROUND_UP(bytes, SMALL_BLOCK_BYTES));

	if (!block)
		return FEMUR_NO_MEMORY;
	while (*old && (*old)->end > queue->completed)
		old = &(*old)->next;
	free_blocks(queue, old);
	block->next = backlog->blocks;
	backlog->blocks = block;
	queue->kernarg_left = block->bytes;
	queue->kernarg_next = block->base;
	/* The GPU may have cached what these pages held before. */
	queue->epoch = 0;
	return FEMUR_OK;
}

enum femur_status femur_backlog_grow(struct femur_queue *queue, size_t kernarg_bytes)
{
	enum femur_status status = grow_ring(backlog_of(queue));

	if (!status && kernarg_bytes > queue->kernarg_left)
		status = open_block(backlog_of(queue), kernarg_bytes);
	return status ? status : grow_ring(backlog_of(queue));
}

/* The position of the first packet that would make the carrier wait for the host. */
static uint64_t first_stop(const struct backlog *backlog, uint64_t limit)
{
	for (const struct femur_hold *hold = backlog->queue.first_hold;
	     hold && hold->position <= limit; hold = hold->next) {
		if (hold->position > backlog->forwarded && femur_fence_may_hang(hold->fence))
			return hold->position - 1;
	}
	return limit;
}

/* False if the carrier cannot take them now. */
static bool forward_until(struct backlog *backlog, uint64_t end)
{
	struct femur_queue *queue = &backlog->queue, *carrier = queue->hardware;
	const size_t body = offsetof(hsa_kernel_dispatch_packet_t, workgroup_size_x);

	if (!femur_try_lock(&carrier->visit))
		return false;
	femur_lock(&carrier->lock);

	bool fits = femur_queue_has_slots(carrier, end - backlog->forwarded);

	if (fits && carrier->hostcall)
		carrier->expect_hostcalls(carrier, carrier->written + end - backlog->forwarded);
	for (; fits && backlog->forwarded < end; backlog->forwarded++) {
		const hsa_kernel_dispatch_packet_t *packet =
			&queue->ring[backlog->forwarded & queue->ring_mask];

		memcpy((char *)femur_queue_slot(carrier) + body, (const char *)packet + body,
		       sizeof(*packet) - body);
		femur_queue_publish(carrier, packet->header, packet->setup);
	}
	femur_unlock(&carrier->lock);
	femur_unlock(&carrier->visit);
	return fits;
}

/* True if nothing is left. It retires nothing: who has appended a fence has yet to retain it. */
static bool forward(struct backlog *backlog)
{
	struct femur_queue *queue = &backlog->queue;
	const uint64_t start = backlog->forwarded;

	for (uint64_t end; backlog->forwarded < queue->written;) {
		end = first_stop(backlog, MIN(queue->written, backlog->forwarded + BATCH_PACKETS));
		if (end == backlog->forwarded || !forward_until(backlog, end))
			break;
	}
	if (backlog->forwarded > start) {
		/* Any queue may now wait for these fences, as for all work submitted earlier. */
		for (struct femur_fence *fence = queue->first_pending;
		     fence && fence->position <= backlog->forwarded; fence = fence->next)
			fence->late = false;
	}
	if (backlog->forwarded < queue->written)
		return false;
	/* The wait is over, so the stream looks for a hardware queue at its next submission. */
	if (queue->held_until && queue->held_until <= queue->written) {
		queue->held_until = 0;
		queue->episode = femur_queue_new_episode();
	}
	return true;
}

static void watch(struct backlog *backlog)
{
	if (!backlog->watched)
		femur_watch_add(&backlog->watch);
	backlog->watched = true;
}

void femur_backlog_advance(struct femur_queue *queue)
{
	if (!backlog_of(queue)->watched && !forward(backlog_of(queue)))
		watch(backlog_of(queue));
}

static void recycle(struct backlog *backlog)
{
	struct femur_queue *queue = &backlog->queue;
	struct femur_device *device = queue->device;

	femur_queue_release(queue->hardware);
	free_blocks(queue, &backlog->blocks);
	pthread_mutex_lock(&device->queues_lock);
	LIST_REMOVE(backlog, link);
	LIST_INSERT_HEAD(&spare[device->ordinal], backlog, link);
	device->backlog_count--;
	pthread_mutex_unlock(&device->queues_lock);
}

/* Whether all of a released backlog's work is complete. */
static bool drained(struct femur_queue *queue)
{
	struct femur_fence *fence;

	if (femur_backlog_grow(queue, 0) || femur_queue_cover(queue, queue->written, &fence))
		return false;
	femur_fence_release(fence);
	femur_queue_retire(queue);
	if (queue->completed < queue->written)
		return false;
	free(queue->ring);
	queue->ring = NULL;
	queue->writable = queue->kernarg_left = 0;
	return true;
}

static bool look(struct femur_watch *watch)
{
	struct backlog *backlog = (void *)((char *)watch - offsetof(struct backlog, watch));
	struct femur_queue *queue = &backlog->queue;

	if (femur_device_fault(queue->device))
		return true;
	femur_lock(&queue->lock);

	const bool released = backlog->released;
	const uint64_t start = backlog->forwarded;
	const bool over = forward(backlog) && (!released || drained(queue));

	if (backlog->forwarded > start)
		femur_queue_retire(queue);
	backlog->watched = !over;
	femur_unlock(&queue->lock);
	if (over && released)
		recycle(backlog);
	return over;
}

static struct backlog *enlist(struct femur_device *device)
{
	pthread_mutex_lock(&device->queues_lock);

	struct backlog *backlog = LIST_FIRST(&spare[device->ordinal]);

	if (backlog) {
		LIST_REMOVE(backlog, link);
	} else if ((backlog = calloc(1, sizeof(*backlog)))) {
		femur_queue_start(&backlog->queue, device);
		backlog->queue.backlog = backlog->queue.indirect = true;
		backlog->watch.look = look;
	}
	if (backlog) {
		LIST_INSERT_HEAD(&in_use[device->ordinal], backlog, link);
		device->backlog_count++;
	}
	pthread_mutex_unlock(&device->queues_lock);
	return backlog;
}

enum femur_status femur_backlog_acquire(struct femur_device *device,
					const struct femur_queue_traits *traits,
					struct femur_queue **out_queue)
{
	struct femur_queue_traits wanted = *traits;
	struct femur_queue *carrier;
	enum femur_status status = femur_watcher_start();

	/* There is only one cooperative queue, and that is never held either. */
	wanted.carrier = !traits->cooperative;
	if (status || (status = femur_queue_acquire(device, &wanted, &carrier)))
		return status;

	struct backlog *backlog = enlist(device);

	if (!backlog) {
		femur_queue_release(carrier);
		return FEMUR_NO_MEMORY;
	}
	*out_queue = &backlog->queue;
	femur_lock(&backlog->queue.lock);
	backlog->released = false;
	backlog->queue.episode = femur_queue_new_episode();
	backlog->queue.hardware = carrier;
	backlog->queue.traits = *traits;
	femur_unlock(&backlog->queue.lock);
	return FEMUR_OK;
}

void femur_backlog_release(struct femur_queue *queue)
{
	femur_lock(&queue->lock);
	backlog_of(queue)->released = true;
	watch(backlog_of(queue));
	femur_unlock(&queue->lock);
}

enum femur_status femur_backlogs_list(struct femur_device *device, femur_spots *spots)
{
	enum femur_status status = FEMUR_OK;

	pthread_mutex_lock(&device->queues_lock);
	for (struct backlog *backlog = LIST_FIRST(&in_use[device->ordinal]); backlog && !status;
	     backlog = LIST_NEXT(backlog, link))
		status = femur_spots_add(spots, &backlog->queue,
					 femur_queue_written(&backlog->queue));
	pthread_mutex_unlock(&device->queues_lock);
	return status;
}
