#include "queue/deferred.h"

#include "queue/hardware.h"
#include "queue/hostcall_link.h"
#include "queue/set.h"
#include "util/poller.h"

#define FIRST_RING_PACKETS 8
/* ROCr's calls get slower with each allocation, so the first blocks are cut from larger ones. */
#define SMALL_BLOCK_BYTES KIB(2)
#define SLAB_BYTES KIB(256)
/* This many packets go to the drain queue together or not at all. A cooperative launch has fewer.
 */
#define BATCH_PACKETS 64

struct femur_kernarg_block {
	char *base;
	size_t bytes;
	uint64_t end; /* Once the block is full, the position that frees it. */
	struct femur_kernarg_block *next;
};

/* The struct is reused, and its positions go on, so a sync point of an earlier use stays passed. */
struct femur_deferred_queue {
	struct femur_queue queue;
	struct femur_poll_task task;
	LIST_ENTRY(femur_deferred_queue) link;

	/* The queue's lock guards the rest. */
	bool polled, released;
	uint64_t drained; /* The packets before this position are in the drain queue. */
	struct femur_kernarg_block *blocks; /* The one that is being filled comes first. */
	struct femur_kernarg_block *fresh_blocks;
};

static struct femur_deferred_queue *deferred_of(struct femur_queue *queue)
{
	return (struct femur_deferred_queue *)queue;
}

static enum femur_status grow_ring(struct femur_deferred_queue *deferred)
{
	struct femur_queue *queue = &deferred->queue;
	uint64_t size = queue->ring ? queue->ring_mask + 1 : 0;

	if (2 * (queue->written - deferred->drained + 2) > size) {
		size = MAX(2 * size, FIRST_RING_PACKETS);

		hsa_kernel_dispatch_packet_t *ring = reallocarray(NULL, size, sizeof(*ring));

		if (!ring)
			return FEMUR_NO_MEMORY;
		for (uint64_t at = deferred->drained; queue->ring && at < queue->written; at++)
			ring[at & (size - 1)] = *femur_ring_slot(queue, at);
		free(queue->ring);
		queue->ring = ring;
		queue->ring_mask = size - 1;
	}
	queue->writable = deferred->drained + queue->ring_mask - 1;
	return FEMUR_OK;
}

/* For this and the next function, the caller holds the lock of the device's queues. */
static void free_blocks(struct femur_queue_state *state, struct femur_kernarg_block *block)
{
	for (struct femur_kernarg_block *next; block; block = next) {
		next = block->next;
		if (block->bytes == SMALL_BLOCK_BYTES) {
			block->next = state->free_blocks;
			state->free_blocks = block;
		} else {
			femur_hsa.amd_memory_pool_free(block->base);
			free(block);
		}
	}
}

/* Returns NULL if memory ran out. */
static struct femur_kernarg_block *new_block(const struct femur_device *device, size_t bytes)
{
	struct femur_queue_state *state = device->queue;
	const bool small = bytes == SMALL_BLOCK_BYTES;
	struct femur_kernarg_block *block = small ? state->free_blocks : NULL;

	if (block) {
		state->free_blocks = block->next;
		return block;
	}
	if (small && state->slab_next == state->slab_end) {
		if (femur_kernarg_allocate(device, SLAB_BYTES, &state->slab_next))
			return NULL;
		state->slab_end = state->slab_next + SLAB_BYTES;
	}
	if (!(block = malloc(sizeof(*block))))
		return NULL;
	*block = (struct femur_kernarg_block){ .base = state->slab_next, .bytes = bytes };
	if (small) {
		state->slab_next += bytes;
	} else if (femur_kernarg_allocate(device, bytes, &block->base)) {
		free(block);
		return NULL;
	}
	return block;
}

/* Allocating calls ROCr, so the queue's lock is dropped meanwhile and the caller starts again. */
static enum femur_status add_fresh_block(struct femur_deferred_queue *deferred, size_t bytes)
{
	struct femur_queue *queue = &deferred->queue;
	struct femur_queue_state *state = queue->device->queue;
	struct femur_kernarg_block *too_small = deferred->fresh_blocks, *passed = NULL;

	for (struct femur_kernarg_block *block = deferred->blocks; block; block = block->next) {
		if (block->next && block->next->end <= queue->completed) {
			passed = block->next;
			block->next = NULL;
		}
	}
	if (deferred->blocks)
		bytes = MAX(bytes, MIN(4 * deferred->blocks->bytes, FEMUR_KERNARG_CHUNK_BYTES));
	deferred->fresh_blocks = NULL;
	femur_queue_unlock(queue);

	femur_mutex_lock(&state->lock);
	free_blocks(state, too_small);
	free_blocks(state, passed);

	struct femur_kernarg_block *fresh =
		new_block(queue->device, ROUND_UP(bytes, SMALL_BLOCK_BYTES));

	femur_mutex_unlock(&state->lock);
	femur_queue_lock(queue);
	if (!fresh)
		return FEMUR_NO_MEMORY;
	fresh->next = deferred->fresh_blocks;
	deferred->fresh_blocks = fresh;
	return FEMUR_NOT_READY;
}

/* As on a hardware queue, a fence closes a full block of arguments. */
static enum femur_status make_room(struct femur_queue *queue, size_t kernarg_bytes)
{
	struct femur_deferred_queue *deferred = deferred_of(queue);
	struct femur_kernarg_block *fresh = deferred->fresh_blocks;
	enum femur_status status = grow_ring(deferred);

	if (status || kernarg_bytes <= queue->kernarg_left)
		return status;
	if (!fresh || fresh->bytes < kernarg_bytes)
		return add_fresh_block(deferred, kernarg_bytes);
	if (deferred->blocks) {
		if ((status = femur_queue_append_fence(queue, NULL)))
			return status;
		deferred->blocks->end = queue->written;
	}
	deferred->fresh_blocks = fresh->next;
	fresh->next = deferred->blocks;
	deferred->blocks = fresh;
	queue->kernarg_left = fresh->bytes;
	queue->kernarg_next = fresh->base;
	/* The GPU may have cached what these pages held before. */
	femur_queue_acquire_system(queue);
	return FEMUR_OK;
}

/* The position of the first packet that would block the drain queue on the host, or `limit`. */
static uint64_t first_stop(const struct femur_deferred_queue *deferred, uint64_t limit)
{
	for (const struct femur_fence_ref *ref = deferred->queue.first_awaited;
	     ref && ref->position <= limit; ref = ref->next) {
		if (ref->position > deferred->drained && femur_fence_waits_for_host(ref->fence))
			return ref->position - 1;
	}
	return limit;
}

/* Returns false if the drain queue cannot take that many packets now. */
static bool drain_batch(struct femur_deferred_queue *deferred, size_t count)
{
	struct femur_hardware_queue *hardware = deferred->queue.hardware;
	struct femur_queue *to = &hardware->queue;
	uint32_t first_words[BATCH_PACKETS];

	if (!femur_mutex_try_lock(&hardware->sequence_lock))
		return false;
	femur_queue_lock(to);

	const bool fits = femur_hardware_queue_has_slots(hardware, count);

	for (size_t i = 0; fits && i < count; i++) {
		const void *packet = femur_ring_slot(&deferred->queue, deferred->drained++);

		femur_ring_fill(to, to->written + i, packet);
		memcpy(&first_words[i], packet, sizeof(*first_words));
	}
	if (fits) {
		to->ops->publish(to, first_words, count);
		femur_queue_expect_hostcalls(to);
	}
	femur_queue_unlock(to);
	femur_mutex_unlock(&hardware->sequence_lock);
	return fits;
}

/*
 * Passes on the packets that can go now, and returns true if none is left. It retires no fence,
 * because the thread that has just appended one has yet to take its reference.
 */
static bool drain(struct femur_deferred_queue *deferred)
{
	struct femur_queue *queue = &deferred->queue;
	const uint64_t start = deferred->drained;

	for (uint64_t end; deferred->drained < queue->written;) {
		end = first_stop(deferred, MIN(queue->written, deferred->drained + BATCH_PACKETS));
		if (end == deferred->drained || !drain_batch(deferred, end - deferred->drained))
			break;
	}
	/* Any queue may now wait for these fences, as for all work that was submitted earlier. */
	for (struct femur_fence *fence = deferred->drained > start ? queue->first_pending : NULL;
	     fence && fence->point.position <= deferred->drained; fence = fence->next)
		fence->host_dependent = false;
	if (deferred->drained < queue->written)
		return false;
	/* The wait is over, so the stream looks for a hardware queue at its next submission. */
	if (queue->blocked_until && queue->blocked_until <= queue->written) {
		queue->blocked_until = 0;
		queue->generation = femur_new_generation();
	}
	return true;
}

static void start_polling(struct femur_deferred_queue *deferred)
{
	if (!deferred->polled)
		femur_poller_add(&deferred->task);
	deferred->polled = true;
}

static void publish(struct femur_queue *queue, const uint32_t *first_words, size_t count)
{
	if (queue->first_pending && queue->last_pending->point.position > queue->written)
		queue->last_pending->host_dependent = true;
	for (size_t i = 0; i < count; i++)
		memcpy(femur_ring_slot(queue, queue->written++), &first_words[i], sizeof(uint32_t));
	if (!deferred_of(queue)->polled && !drain(deferred_of(queue)))
		start_polling(deferred_of(queue));
}

/* The host cannot tell when a kernel's wait is over, so that kernel would block the drain queue. */
static bool may_block(struct femur_queue *queue, bool by_kernel)
{
	(void)queue;
	return !by_kernel;
}

static bool should_leave(struct femur_queue *queue, uint64_t tail)
{
	(void)tail;
	return !queue->blocked_until;
}

/* The poller recycles the queue once its work is complete. */
static void release(struct femur_queue *queue)
{
	femur_queue_lock(queue);
	deferred_of(queue)->released = true;
	start_polling(deferred_of(queue));
	femur_queue_unlock(queue);
}

static const struct femur_queue_ops ops = { make_room, publish, may_block, should_leave, release };

static void recycle(struct femur_deferred_queue *deferred)
{
	struct femur_queue *queue = &deferred->queue;
	struct femur_queue_state *state = queue->device->queue;

	femur_queue_release(&queue->hardware->queue);
	femur_queue_lock(queue);

	struct femur_kernarg_block *used = deferred->blocks, *fresh = deferred->fresh_blocks;

	deferred->blocks = deferred->fresh_blocks = NULL;
	free(queue->ring);
	queue->ring = NULL;
	queue->writable = queue->kernarg_left = 0;
	femur_queue_unlock(queue);

	femur_mutex_lock(&state->lock);
	free_blocks(state, used);
	free_blocks(state, fresh);
	LIST_REMOVE(deferred, link);
	LIST_INSERT_HEAD(&state->unused_deferred, deferred, link);
	state->deferred_count--;
	femur_mutex_unlock(&state->lock);
}

static bool is_complete(struct femur_queue *queue)
{
	struct femur_fence *fence;

	if (femur_queue_fence_at(queue, queue->written, &fence))
		return false;
	femur_fence_release(fence);
	femur_queue_retire(queue);
	return queue->completed >= queue->written;
}

static bool poll_queue(struct femur_poll_task *task)
{
	struct femur_deferred_queue *deferred =
		CONTAINER_OF(task, struct femur_deferred_queue, task);
	struct femur_queue *queue = &deferred->queue;

	if (femur_device_fault(queue->device))
		return true;
	femur_queue_lock(queue);

	const bool released = deferred->released;
	const uint64_t start = deferred->drained;
	const bool done = drain(deferred) && (!released || is_complete(queue));

	if (deferred->drained > start)
		femur_queue_retire(queue);
	deferred->polled = !done;
	femur_queue_unlock(queue);
	if (done && released)
		recycle(deferred);
	return done;
}

/* Returns NULL if memory ran out. */
static struct femur_deferred_queue *take_unused(struct femur_device *device)
{
	struct femur_queue_state *state = device->queue;

	femur_mutex_lock(&state->lock);

	struct femur_deferred_queue *deferred = LIST_FIRST(&state->unused_deferred);

	if (deferred) {
		LIST_REMOVE(deferred, link);
	} else if ((deferred = calloc(1, sizeof(*deferred)))) {
		femur_queue_init(&deferred->queue, device);
		deferred->queue.ops = &ops;
		deferred->task.poll = poll_queue;
	}
	if (deferred) {
		LIST_INSERT_HEAD(&state->deferred, deferred, link);
		state->deferred_count++;
	}
	femur_mutex_unlock(&state->lock);
	return deferred;
}

enum femur_status femur_deferred_queue_acquire(struct femur_device *device,
					       const struct femur_queue_traits *traits,
					       struct femur_queue **out_queue)
{
	struct femur_queue_traits wanted = *traits;
	struct femur_queue *drain_queue;

	/* A device has only one cooperative queue, and that is never blocked either. */
	wanted.drain = !traits->cooperative;

	enum femur_status status =
		femur_poller_start() ?: femur_queue_acquire(device, &wanted, &drain_queue);

	if (status)
		return status;

	struct femur_deferred_queue *deferred = take_unused(device);

	if (!deferred) {
		femur_queue_release(drain_queue);
		return FEMUR_NO_MEMORY;
	}
	femur_queue_lock(&deferred->queue);
	deferred->released = false;
	deferred->queue.generation = femur_new_generation();
	deferred->queue.hardware = drain_queue->hardware;
	deferred->queue.traits = *traits;
	femur_queue_unlock(&deferred->queue);
	*out_queue = &deferred->queue;
	return FEMUR_OK;
}

bool femur_deferred_queue_tails(const struct femur_device *device, femur_sync_points *points)
{
	bool complete = true;

	femur_mutex_lock(&device->queue->lock);
	for (struct femur_deferred_queue *each = LIST_FIRST(&device->queue->deferred);
	     each && complete; each = LIST_NEXT(each, link))
		complete = FEMUR_PUSH(*points, femur_queue_tail(&each->queue));
	femur_mutex_unlock(&device->queue->lock);
	return complete;
}
