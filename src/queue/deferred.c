#include "queue/deferred.h"

#include "queue/hardware.h"
#include "queue/hostcall_link.h"
#include "util/poller.h"

#define FIRST_RING_PACKETS 8
/*
 * This many packets go to the hardware queue together or not at all. A sequence has fewer, and the
 * smallest ring has room for more.
 */
#define BATCH_PACKETS 32
/* How far the host may run ahead. AMD's runtime stops at 16,384 packets or 1 to 4 MiB of arguments.
 */
#define MAX_WAITING_PACKETS 65536
#define MAX_KERNARG_BYTES MIB(16)

/* The struct is reused, and its positions go on, so a sync point of an earlier use stays passed. */
struct femur_deferred_queue {
	struct femur_queue queue;
	struct femur_poll_task task;
	LIST_ENTRY(femur_deferred_queue) link;

	/* The queue's lock guards the rest. */
	enum femur_deferral reason;
	bool polled, released, in_sequence;
	bool displaced; /* It has packets that could go, but no longer owns its hardware queue. */
	uint64_t hardware_generation, hardware_tail;
	uint64_t drained; /* The packets before this position have gone to a hardware queue. */
	/* The first fence and the first wait among the other packets, or NULL. */
	struct femur_fence *next_fence;
	struct femur_fence_ref *next_wait;
	uint64_t alarm; /* The position of the last wait at whose end ROCr is to wake the poller. */

	struct femur_kernarg_block *first_block,
		*last_block; /* The last is the one being filled. */
	struct femur_kernarg_block *fresh_blocks;
	size_t kernarg_bytes; /* The size of all but the fresh blocks. */
	struct femur_throttle throttle;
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
	queue->writable =
		MIN(deferred->drained + queue->ring_mask - 1, queue->written + FEMUR_BATCH_PACKETS);
	return FEMUR_OK;
}

/* Takes off the blocks of arguments that the GPU is done with, and returns them. */
static struct femur_kernarg_block *take_passed_blocks(struct femur_deferred_queue *deferred)
{
	struct femur_kernarg_block *passed = NULL, *block;

	femur_queue_retire(&deferred->queue);
	while ((block = deferred->first_block) != deferred->last_block &&
	       block->end <= deferred->queue.completed) {
		deferred->first_block = block->next;
		deferred->kernarg_bytes -= block->bytes;
		block->next = passed;
		passed = block;
	}
	return passed;
}

/* Allocating calls ROCr, so the queue's lock is dropped meanwhile and the caller starts again. */
static enum femur_status add_fresh_block(struct femur_deferred_queue *deferred, size_t bytes)
{
	struct femur_queue *queue = &deferred->queue;
	struct femur_kernarg_block *passed = take_passed_blocks(deferred), *fresh = NULL;
	struct femur_kernarg_block *too_small = deferred->fresh_blocks;

	if (deferred->last_block)
		bytes = MAX(bytes, MIN(4 * deferred->last_block->bytes, FEMUR_KERNARG_CHUNK_BYTES));
	if (passed && passed->bytes >= bytes) {
		fresh = passed;
		passed = passed->next;
	} else if (!passed &&
		   femur_throttle_holds(&deferred->throttle, deferred->kernarg_bytes,
					MAX_KERNARG_BYTES, deferred->drained + queue->completed)) {
		return FEMUR_NOT_READY;
	}
	deferred->fresh_blocks = NULL;
	femur_queue_unlock(queue);
	femur_kernarg_blocks_destroy(queue->device, too_small);
	femur_kernarg_blocks_destroy(queue->device, passed);
	fresh = fresh ?: femur_kernarg_block_create(queue->device, bytes);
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
	struct femur_kernarg_block *fresh = deferred->fresh_blocks, *full = deferred->last_block;

	if (femur_throttle_holds(&deferred->throttle, queue->written - deferred->drained,
				 MAX_WAITING_PACKETS, deferred->drained + queue->completed))
		return FEMUR_NOT_READY;

	enum femur_status status = grow_ring(deferred);

	if (status || kernarg_bytes <= queue->kernarg_left)
		return status;
	if (!fresh || fresh->bytes < kernarg_bytes)
		return add_fresh_block(deferred, kernarg_bytes);
	if (full && (status = femur_queue_append_fence(queue, NULL)))
		return status;
	if (full)
		full->end = queue->written;
	deferred->fresh_blocks = fresh->next;
	fresh->next = NULL;
	*(full ? &full->next : &deferred->first_block) = fresh;
	deferred->last_block = fresh;
	deferred->kernarg_bytes += fresh->bytes;
	queue->kernarg_left = fresh->bytes;
	queue->kernarg_next = fresh->base;
	/* The GPU may have cached what these pages held before. */
	femur_queue_acquire_system(queue);
	return FEMUR_OK;
}

/*
 * The position of the first packet that must not go yet, or `limit`. No wait for the host may go,
 * and the cooperative queue, which all streams share, gets no wait at all that is not over.
 */
static uint64_t first_stop(const struct femur_deferred_queue *deferred, uint64_t limit)
{
	for (const struct femur_fence_ref *ref = deferred->next_wait; ref && ref->position <= limit;
	     ref = ref->next) {
		if ((ref->fence->host_dependent || deferred->reason == FEMUR_DEFER_COOPERATIVE) &&
		    femur_fence_poll(ref->fence) == FEMUR_NOT_READY)
			return ref->position - 1;
	}
	return limit;
}

/* Whether the stream would now be better off on a hardware queue. The caller holds both locks. */
static bool reason_is_over(const struct femur_deferred_queue *deferred)
{
	const struct femur_queue *queue = &deferred->queue;

	if (deferred->drained < queue->written || deferred->reason == FEMUR_DEFER_COOPERATIVE ||
	    (deferred->reason == FEMUR_DEFER_HOST_WAIT && !queue->blocked_until))
		return false;
	return femur_hardware_queue_has_recovered(queue->hardware);
}

/* Returns false if the hardware queue cannot take that many packets now. */
static bool drain_batch(struct femur_deferred_queue *deferred, size_t count)
{
	struct femur_queue *queue = &deferred->queue, *to = &queue->hardware->queue;
	uint32_t first_word = 0;

	femur_queue_lock(to);
	/* Each cooperative launch ends in a fence, and there is no other queue to choose. */
	deferred->displaced = deferred->reason != FEMUR_DEFER_COOPERATIVE &&
			      to->generation != deferred->hardware_generation;

	const bool fits =
		!deferred->displaced && femur_hardware_queue_has_slots(to->hardware, count);

	for (size_t i = 0; fits && i < count; i++) {
		const void *packet = femur_ring_slot(queue, deferred->drained++);

		if (i) {
			memcpy(femur_ring_slot(to, to->written + i), packet, sizeof(*to->ring));
		} else {
			femur_ring_fill(to, to->written, packet);
			memcpy(&first_word, packet, sizeof(first_word));
		}
	}
	if (fits) {
		to->ops->publish(to, first_word, count);
		femur_queue_expect_hostcalls(to);
		deferred->hardware_tail = to->written;
		if (reason_is_over(deferred))
			queue->generation = femur_new_generation();
	}
	femur_queue_unlock(to);
	return fits;
}

/* Passes on the packets that can go now, and returns true if none is left. */
static bool drain(struct femur_deferred_queue *deferred)
{
	struct femur_queue *queue = &deferred->queue;

	while (!deferred->in_sequence && deferred->drained < queue->written) {
		const uint64_t end = first_stop(
			deferred, MIN(queue->written, deferred->drained + BATCH_PACKETS));

		if (end == deferred->drained || !drain_batch(deferred, end - deferred->drained))
			break;
		/* Any queue may now wait for these fences, as for all work that was submitted. */
		for (; deferred->next_fence && deferred->next_fence->point.position <= end;
		     deferred->next_fence = deferred->next_fence->next)
			deferred->next_fence->host_dependent = false;
		while (deferred->next_wait && deferred->next_wait->position <= end)
			deferred->next_wait = deferred->next_wait->next;
	}
	return deferred->drained == queue->written;
}

static void start_polling(struct femur_deferred_queue *deferred)
{
	if (!deferred->polled)
		femur_poller_add(&deferred->task);
	deferred->polled = true;
}

/*
 * A queue that waits for a fence which is still on the host counts as blocked, so that nothing
 * which the fence needs is put behind that wait. Cooperative launches have a queue of their own
 * anyway.
 */
static void publish(struct femur_queue *queue, uint32_t first_word, size_t count)
{
	struct femur_deferred_queue *deferred = deferred_of(queue);

	if (queue->first_pending && queue->last_pending->point.position > queue->written) {
		if (deferred->reason != FEMUR_DEFER_COOPERATIVE)
			queue->last_pending->host_dependent = true;
		deferred->next_fence = deferred->next_fence ?: queue->last_pending;
	}
	if (queue->first_awaited && queue->last_awaited->position > queue->written)
		deferred->next_wait = deferred->next_wait ?: queue->last_awaited;
	memcpy(femur_ring_slot(queue, queue->written), &first_word, sizeof(first_word));
	queue->written += count;
	if (!deferred->in_sequence && !drain(deferred))
		start_polling(deferred);
}

/* The host cannot tell when a kernel's wait is over, so that kernel would block the hardware queue.
 */
static bool may_block(struct femur_queue *queue, bool by_kernel)
{
	(void)queue;
	return !by_kernel;
}

/* The poller recycles the queue once its work is complete. */
static void release(struct femur_queue *queue)
{
	femur_queue_lock(queue);
	deferred_of(queue)->released = true;
	start_polling(deferred_of(queue));
	femur_queue_unlock(queue);
}

static const struct femur_queue_ops ops = { make_room, publish, may_block, release };

void femur_deferred_queue_begin_sequence(struct femur_queue *queue)
{
	femur_queue_lock(queue);
	deferred_of(queue)->in_sequence = true;
	femur_queue_unlock(queue);
}

void femur_deferred_queue_end_sequence(struct femur_queue *queue)
{
	femur_queue_lock(queue);
	deferred_of(queue)->in_sequence = false;
	if (!drain(deferred_of(queue)))
		start_polling(deferred_of(queue));
	femur_queue_unlock(queue);
}

static void recycle(struct femur_deferred_queue *deferred)
{
	struct femur_queue *queue = &deferred->queue;
	struct femur_queue_state *state = queue->device->queue;

	femur_queue_release(&queue->hardware->queue);
	femur_kernarg_blocks_destroy(queue->device, deferred->first_block);
	femur_kernarg_blocks_destroy(queue->device, deferred->fresh_blocks);
	femur_queue_lock(queue);
	deferred->first_block = deferred->last_block = deferred->fresh_blocks = NULL;
	free(queue->ring);
	queue->ring = NULL;
	queue->writable = queue->kernarg_left = deferred->kernarg_bytes = 0;
	queue->blocked_until = 0;
	femur_queue_unlock(queue);

	femur_mutex_lock(&state->lock);
	LIST_REMOVE(deferred, link);
	LIST_INSERT_HEAD(&state->unused_deferred, deferred, link);
	state->deferred_count--;
	femur_mutex_unlock(&state->lock);
}

struct femur_ownership femur_deferred_queue_hardware(struct femur_queue *queue, uint64_t *out_tail)
{
	femur_queue_lock(queue);

	const struct femur_ownership last = { &queue->hardware->queue,
					      deferred_of(queue)->hardware_generation };

	*out_tail = deferred_of(queue)->hardware_tail;
	femur_queue_unlock(queue);
	return last;
}

/* A displaced queue lets its earlier packets end first, and can then go on in any hardware queue.
 */
static void choose_hardware(struct femur_deferred_queue *deferred)
{
	struct femur_queue *queue = &deferred->queue;
	struct femur_sync_point tail;
	const struct femur_ownership last = femur_deferred_queue_hardware(queue, &tail.position);
	struct femur_ownership next;

	tail.queue = last.queue;
	if (!femur_sync_point_poll(tail) ||
	    femur_queue_acquire(queue->device, &queue->traits, last, 0, &next))
		return;
	femur_queue_lock(queue);
	queue->hardware = next.queue->hardware;
	deferred->hardware_generation = next.generation;
	deferred->hardware_tail = 0;
	drain(deferred);
	femur_queue_unlock(queue);
	femur_queue_release(last.queue);
	/*
	 * It may soon be displaced again. With these fences, waiting for it takes no further turn
	 * of the poller, and the next owner need not probe.
	 */
	femur_sync_point_finish(femur_queue_tail(queue), false);
	femur_sync_point_finish(femur_queue_tail(next.queue), false);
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

static void wake_poller(void *fence)
{
	femur_fence_release(fence);
	femur_poller_wake();
}

/* A cooperative launch usually waits for a kernel, and should not also wait for the poller's sleep.
 */
static struct femur_fence *fence_for_alarm(struct femur_deferred_queue *deferred)
{
	const struct femur_fence_ref *wait = deferred->next_wait;

	if (!wait || wait->position == deferred->alarm || wait->fence->host_dependent)
		return NULL;
	deferred->alarm = wait->position;
	return deferred->reason == FEMUR_DEFER_COOPERATIVE ? femur_fence_retain(wait->fence) : NULL;
}

static bool poll_queue(struct femur_poll_task *task)
{
	struct femur_deferred_queue *deferred =
		CONTAINER_OF(task, struct femur_deferred_queue, task);
	struct femur_queue *queue = &deferred->queue;

	if (femur_device_fault(queue->device))
		return true;
	femur_queue_lock(queue);

	const uint64_t start = deferred->drained;
	const bool released = deferred->released;
	const bool done = drain(deferred) && (!released || is_complete(queue));
	const bool displaced = !done && deferred->displaced;
	struct femur_fence *alarm = fence_for_alarm(deferred);

	if (deferred->drained > start)
		femur_queue_retire(queue);
	deferred->displaced = false;
	deferred->polled = !done;
	femur_queue_unlock(queue);
	if (alarm && femur_fence_call_when_signaled(alarm, wake_poller, alarm))
		femur_fence_release(alarm);
	if (displaced)
		choose_hardware(deferred);
	if (done && released)
		recycle(deferred);
	return done;
}

/* Returns NULL if memory ran out. */
static struct femur_deferred_queue *take_unused(struct femur_hardware_queue *hardware)
{
	struct femur_queue_state *state = hardware->queue.device->queue;

	femur_mutex_lock(&state->lock);

	struct femur_deferred_queue *deferred = LIST_FIRST(&state->unused_deferred);

	if (deferred) {
		LIST_REMOVE(deferred, link);
	} else if ((deferred = calloc(1, sizeof(*deferred)))) {
		femur_queue_init(&deferred->queue, hardware->queue.device);
		deferred->queue.ops = &ops;
		deferred->queue.deferred = true;
		deferred->task.poll = poll_queue;
	}
	if (deferred) {
		LIST_INSERT_HEAD(&state->deferred, deferred, link);
		state->deferred_count++;
		hardware->users++;
	}
	femur_mutex_unlock(&state->lock);
	return deferred;
}

enum femur_status femur_deferred_queue_acquire(struct femur_ownership hardware,
					       enum femur_deferral reason,
					       struct femur_ownership *out_ownership)
{
	enum femur_status status = femur_poller_start();
	struct femur_deferred_queue *deferred =
		status ? NULL : take_unused(hardware.queue->hardware);

	if (!deferred)
		return status ?: FEMUR_NO_MEMORY;

	struct femur_queue *queue = &deferred->queue;

	femur_queue_lock(queue);
	deferred->reason = reason;
	deferred->released = false;
	deferred->throttle.doublings = 0;
	deferred->hardware_generation = hardware.generation;
	deferred->hardware_tail = 0;
	queue->hardware = hardware.queue->hardware;
	queue->traits = hardware.queue->traits;
	queue->generation = femur_new_generation();
	*out_ownership = (struct femur_ownership){ queue, queue->generation };
	femur_queue_unlock(queue);
	return FEMUR_OK;
}

bool femur_deferred_queue_tails(const struct femur_device *device, femur_sync_points *points)
{
	bool complete = true;

	femur_mutex_lock(&device->queue->lock);
	for (struct femur_deferred_queue *each = LIST_FIRST(&device->queue->deferred);
	     each && complete; each = LIST_NEXT(each, link))
		complete = femur_sync_points_add(points, femur_queue_tail(&each->queue));
	femur_mutex_unlock(&device->queue->lock);
	return complete;
}
