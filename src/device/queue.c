#include "device/queue.h"

#include <stdlib.h>
#include <string.h>

#include "device/backlog.h"

#define FENCE_HEADER FEMUR_PACKET_HEADER(BARRIER_AND, NONE, SYSTEM)
/* Other queues of the GPU that wait for this one then find what it waited for in their caches. */
#define ACQUIRING_FENCE_HEADER FEMUR_PACKET_HEADER(BARRIER_AND, SYSTEM, SYSTEM)
/* The kernel that follows acquires for itself. */
#define WAIT_HEADER FEMUR_PACKET_HEADER(BARRIER_AND, NONE, NONE)
/* Only a fence lets holds go, so a queue that does nothing but wait gets one now and then. */
#define HOLDS_PER_FENCE 64
/* Reading a signal that the GPU has written misses the cache; several such misses overlap. */
#define FENCES_PER_RETIRING 16

void femur_queue_retire(struct femur_queue *queue)
{
	queue->fences_since_retiring = 0;
	while (queue->first_pending && femur_fence_poll(queue->first_pending) == FEMUR_OK) {
		struct femur_fence *fence = queue->first_pending;

		queue->first_pending = fence->next;
		femur_fence_release(fence);
	}
	while (queue->first_hold && queue->first_hold->position <= queue->completed) {
		struct femur_hold *hold = queue->first_hold;

		queue->first_hold = hold->next;
		femur_fence_release(hold->fence);
		free(hold);
	}
}

void femur_queue_poll(struct femur_queue *queue)
{
	femur_lock(&queue->lock);
	femur_queue_retire(queue);
	femur_unlock(&queue->lock);
}

enum femur_status femur_queue_attach_fence(struct femur_queue *queue, hsa_signal_t *out_signal)
{
	struct femur_fence *fence;

	if (++queue->fences_since_retiring >= FENCES_PER_RETIRING ||
	    queue->held_until > queue->completed ||
	    (queue->first_pending && queue->last_pending->position <= queue->completed))
		femur_queue_retire(queue);

	enum femur_status status = femur_fence_create(queue->device, &fence);

	if (status)
		return status;
	fence->queue = queue;
	fence->position = queue->written + 1;
	atomic_init(&fence->late, queue->backlog || queue->held_until > queue->completed);
	*(queue->first_pending ? &queue->last_pending->next : &queue->first_pending) = fence;
	queue->last_pending = fence;
	queue->holds_since_fence = 0;
	*out_signal = fence->signal;
	return FEMUR_OK;
}

void femur_queue_publish_indirectly(struct femur_queue *queue, uint32_t word)
{
	if (!queue->backlog) {
		femur_queue_publish_word(queue, word, true);
		return;
	}
	memcpy(femur_queue_slot(queue), &word, sizeof(word));
	queue->written++;
	femur_backlog_advance(queue);
}

/* A backlog finds its waits among the holds, so the hold comes before the packet. */
static enum femur_status append_barrier(struct femur_queue *queue, struct femur_hold *hold,
					bool fenced)
{
	hsa_barrier_and_packet_t packet = { 0 };
	const size_t body = offsetof(hsa_barrier_and_packet_t, reserved1);

	if (fenced) {
		enum femur_status status =
			femur_queue_attach_fence(queue, &packet.completion_signal);

		if (status)
			return status;
	}
	if (hold) {
		packet.dep_signal[0] = femur_fence_retain(hold->fence)->signal;
		*(queue->first_hold ? &queue->last_hold->next : &queue->first_hold) = hold;
		queue->last_hold = hold;
	}
	memcpy((char *)femur_queue_slot(queue) + body, (char *)&packet + body,
	       sizeof(packet) - body);
	femur_queue_publish(queue,
			    queue->safe || (fenced && queue->foreign_writes)
				    ? ACQUIRING_FENCE_HEADER
			    : fenced ? FENCE_HEADER
				     : WAIT_HEADER,
			    0);
	queue->foreign_writes &= !fenced;
	return FEMUR_OK;
}

enum femur_status femur_queue_append_fence(struct femur_queue *queue)
{
	return append_barrier(queue, NULL, true);
}

enum femur_status femur_queue_append_wait(struct femur_queue *queue, struct femur_fence *fence,
					  bool fenced)
{
	struct femur_hold *hold = malloc(sizeof(*hold));

	if (!hold)
		return FEMUR_NO_MEMORY;
	*hold = (struct femur_hold){ fence, queue->written + 1, NULL };
	if (!fence->queue || fence->device != queue->device)
		femur_queue_expect_foreign_writes(queue);

	enum femur_status status = append_barrier(
		queue, hold, fenced || ++queue->holds_since_fence >= HOLDS_PER_FENCE);

	if (status)
		free(hold);
	return status;
}

/* The earliest pending fence that covers `position`, or NULL. */
static struct femur_fence *find_fence(struct femur_queue *queue, uint64_t position)
{
	struct femur_fence *fence = queue->first_pending;

	if (!fence || queue->last_pending->position < position)
		return NULL;
	if (queue->last_pending->position == position)
		return queue->last_pending;
	while (fence->position < position)
		fence = fence->next;
	return fence;
}

enum femur_status femur_queue_cover(struct femur_queue *queue, uint64_t position,
				    struct femur_fence **out_fence)
{
	struct femur_fence *fence = find_fence(queue, position);

	*out_fence = NULL;
	if (position <= queue->completed)
		return FEMUR_OK;
	if (!fence) {
		enum femur_status status = femur_queue_append_fence(queue);

		if (status)
			return status;
		fence = queue->last_pending;
	}
	*out_fence = femur_fence_retain(fence);
	return FEMUR_OK;
}

enum femur_status femur_queue_try_fence(struct femur_queue *queue, uint64_t position,
					struct femur_fence **out_fence)
{
	enum femur_status status = FEMUR_OK;

	*out_fence = NULL;
	if (position <= queue->completed)
		return FEMUR_OK;
	femur_lock(&queue->lock);
	if (queue->written >= queue->writable && position > queue->completed &&
	    !find_fence(queue, position))
		status = femur_queue_find_room(queue, 0);
	if (!status)
		status = femur_queue_cover(queue, position, out_fence);
	femur_queue_end(queue);
	return status;
}

enum femur_status femur_queue_fence(struct femur_queue *queue, uint64_t position,
				    struct femur_fence **out_fence)
{
	enum femur_status status;

	for (unsigned step = 0;
	     (status = femur_queue_try_fence(queue, position, out_fence)) == FEMUR_NOT_READY;)
		femur_device_pause(queue->device, step++);
	return status;
}

uint64_t femur_queue_new_episode(void)
{
	static _Atomic uint64_t count;

	return ++count;
}

bool femur_queue_held(struct femur_queue *queue)
{
	if (queue->held_until > queue->completed)
		femur_queue_retire(queue);
	return queue->held_until > queue->completed;
}

enum femur_status femur_queue_hold(struct femur_queue *queue)
{
	if (!femur_queue_held(queue)) {
		struct femur_fence *fence;
		enum femur_status status = femur_queue_cover(queue, queue->written, &fence);

		if (status)
			return status;
		femur_fence_release(fence);
		queue->held_from = queue->written;
	}
	queue->held_until = queue->written + 1;
	queue->episode = femur_queue_new_episode();
	return FEMUR_OK;
}

/*
 * The read index says that a slot is free, never that its packet is complete. One slot always stays
 * empty, as in clr, and one more is kept for femur_queue_hold.
 */
bool femur_queue_has_slots(struct femur_queue *queue, uint64_t count)
{
	if (queue->written + count > queue->writable)
		queue->writable = femur_hsa.queue_load_read_index_scacquire(queue->hsa) +
				  queue->ring_mask - 1;
	return queue->written + count <= queue->writable;
}

/*
 * One step towards a fresh chunk of arguments. A chunk is closed by a fence, and opened again only
 * after the host has seen that fire; so its first kernel drops the old lines from the GPU's caches.
 */
static enum femur_status advance_chunk(struct femur_queue *queue)
{
	unsigned next = (queue->chunk + 1) % FEMUR_KERNARG_CHUNKS;
	enum femur_status status;

	if (queue->kernarg_next) {
		status = femur_queue_append_fence(queue);
		if (status)
			return status;
		queue->chunk_ends[queue->chunk] = queue->written;
		queue->kernarg_next = NULL;
		queue->kernarg_left = 0;
	} else if (queue->chunk_ends[next] > queue->completed) {
		femur_queue_retire(queue);
		if (queue->chunk_ends[next] > queue->completed)
			return FEMUR_NOT_READY;
	} else {
		queue->chunk = next;
		queue->kernarg_next = queue->kernarg + next * FEMUR_KERNARG_CHUNK_BYTES;
		queue->kernarg_left = FEMUR_KERNARG_CHUNK_BYTES;
	}
	return FEMUR_OK;
}

enum femur_status femur_queue_find_room(struct femur_queue *queue, size_t kernarg_bytes)
{
	enum femur_status status = femur_device_fault(queue->device);

	while (!status && !femur_queue_has_room(queue, kernarg_bytes)) {
		if (queue->backlog)
			status = femur_backlog_grow(queue, kernarg_bytes);
		else if (!femur_queue_has_slots(queue, 1))
			status = FEMUR_NOT_READY;
		else if (kernarg_bytes > queue->kernarg_left)
			status = advance_chunk(queue);
	}
	return status;
}

enum femur_status femur_queue_try_begin(struct femur_queue *queue)
{
	femur_lock(&queue->lock);

	enum femur_status status = femur_queue_find_room(queue, 0);

	if (status)
		femur_unlock(&queue->lock);
	return status;
}

/*
 * Writes through the BAR are combined by the CPU and posted by PCIe. A read of the last byte, after
 * all others have left the CPU, returns only once they have landed (clr, rocsettings.cpp).
 */
void femur_queue_flush_kernarg(volatile char *last_byte)
{
	__builtin_ia32_sfence();
	*last_byte = 0;
	__builtin_ia32_mfence();
	(void)*last_byte;
}
