/* What both kinds of queue share: building packets, choosing fence scopes, and tracking fences. */
#include "queue/queue.h"

#include <stdlib.h>

#include "device/machine.h"
#include "queue/ring.h"

#define FENCE_HEADER FEMUR_PACKET_HEADER(BARRIER_AND, NONE, SYSTEM)
/* Other queues of the GPU that wait for this fence can then skip their own acquire. */
#define ACQUIRING_FENCE_HEADER FEMUR_PACKET_HEADER(BARRIER_AND, SYSTEM, SYSTEM)
/* The kernel that follows a wait acquires for itself. */
#define WAIT_HEADER FEMUR_PACKET_HEADER(BARRIER_AND, NONE, NONE)
/* Only a fence shows that a wait is over, so a queue that only waits gets one now and then. */
#define WAITS_PER_FENCE 64
/* Reading a signal that the GPU has written misses the cache, and several such misses overlap. */
#define FENCES_PER_RETIRING 16
#define MAX_SPARE_FENCES (2 * FENCES_PER_RETIRING)

/*
 * Agent scope is the least between two kernels (AMDGPUUsage). On gfx12 each kernel acquires at
 * system scope, as in clr (rocvirtual.cpp).
 */
static uint16_t kernel_header(const struct femur_device *device, bool acquires, bool releases)
{
	static const uint16_t headers[2][2] = {
		{ FEMUR_PACKET_HEADER(KERNEL_DISPATCH, AGENT, AGENT),
		  FEMUR_PACKET_HEADER(KERNEL_DISPATCH, AGENT, SYSTEM) },
		{ FEMUR_PACKET_HEADER(KERNEL_DISPATCH, SYSTEM, AGENT),
		  FEMUR_PACKET_HEADER(KERNEL_DISPATCH, SYSTEM, SYSTEM) },
	};

	return headers[acquires || femur_settings.safe || device->info.major >= 12]
		      [releases || femur_settings.safe];
}

void femur_queue_init(struct femur_queue *queue, struct femur_device *device)
{
	*queue = (struct femur_queue){ .lock = FEMUR_LOCK(QUEUE),
				       .generation = femur_new_generation(),
				       .next_carrier = UINT64_MAX,
				       .kernarg_in_vram = device->queue->kernarg_in_vram,
				       .device = device };
	for (int acquires = 0; acquires < 2; acquires++) {
		for (int releases = 0; releases < 2; releases++)
			queue->kernel_headers[acquires][releases] =
				kernel_header(device, acquires, releases);
	}
}

void femur_queue_release(struct femur_queue *queue)
{
	queue->ops->release(queue);
}

const struct femur_queue_traits *femur_queue_traits(const struct femur_queue *queue)
{
	return &queue->traits;
}

struct femur_device *femur_queue_device(const struct femur_queue *queue)
{
	return queue->device;
}

struct femur_queue_attachments *femur_queue_attachments(struct femur_queue *queue)
{
	return &queue->attachments;
}

bool femur_queue_is_deferred(const struct femur_queue *queue)
{
	return queue->deferred;
}

struct femur_queue *femur_queue_hardware(const struct femur_queue *queue)
{
	return &queue->hardware->queue;
}

const hsa_queue_t *femur_queue_hsa(const struct femur_queue *queue)
{
	return queue->hardware->hsa;
}

void femur_queue_lock(struct femur_queue *queue)
{
	femur_spin_lock(&queue->lock);
}

void femur_queue_unlock(struct femur_queue *queue)
{
	femur_spin_unlock(&queue->lock);
}

enum femur_status femur_queue_make_room(struct femur_queue *queue, size_t kernarg_bytes)
{
	enum femur_status status = femur_device_fault(queue->device);

	while (!status && unlikely(!femur_ring_has_room(queue, kernarg_bytes)))
		status = queue->ops->make_room(queue, kernarg_bytes);
	return status;
}

uint64_t femur_queue_position(const struct femur_queue *queue)
{
	return queue->written;
}

size_t femur_queue_room(const struct femur_queue *queue)
{
	return MIN(queue->writable - queue->written, FEMUR_BATCH_PACKETS);
}

char *femur_queue_take_kernarg(struct femur_queue *queue, size_t bytes)
{
	return femur_ring_take_kernarg(queue, bytes);
}

/* There can be any number of deferred queues, so those keep none. */
static void drop_fence(struct femur_queue *queue, struct femur_fence *fence)
{
	if (queue->deferred || queue->spare_count == MAX_SPARE_FENCES ||
	    atomic_load_explicit(&fence->references, memory_order_acquire) > 1)
		return femur_fence_release(fence);
	fence->next = queue->spare_fences;
	queue->spare_fences = fence;
	queue->spare_count++;
}

static enum femur_status take_fence(struct femur_queue *queue, struct femur_fence **out_fence)
{
	struct femur_fence *fence = *out_fence = queue->spare_fences;

	if (!fence)
		return femur_fence_create(queue->device, out_fence);
	queue->spare_fences = fence->next;
	queue->spare_count--;
	femur_fence_renew(fence);
	return FEMUR_OK;
}

void femur_queue_retire(struct femur_queue *queue)
{
	queue->fences_since_retiring = 0;
	while (queue->first_pending && femur_fence_poll(queue->first_pending) == FEMUR_OK) {
		struct femur_fence *fence = queue->first_pending;

		queue->first_pending = fence->next;
		drop_fence(queue, fence);
	}
	while (queue->first_awaited && queue->first_awaited->position <= queue->completed) {
		struct femur_fence_ref *ref = queue->first_awaited;

		queue->first_awaited = ref->next;
		femur_fence_release(ref->fence);
		free(ref);
	}
}

/*
 * Makes a fence for the next packet, which must release at system scope and carry the signal.
 * `out_fence` may be NULL, or gets a reference.
 */
static enum femur_status attach_fence(struct femur_queue *queue, hsa_signal_t *out_signal,
				      struct femur_fence **out_fence)
{
	struct femur_fence *fence;

	if (++queue->fences_since_retiring >= FENCES_PER_RETIRING ||
	    femur_queue_may_be_blocked(queue) ||
	    (queue->first_pending && queue->last_pending->point.position <= queue->completed))
		femur_queue_retire(queue);

	enum femur_status status = take_fence(queue, &fence);

	if (status)
		return status;
	if (out_fence) {
		atomic_init(&fence->references, 2);
		*out_fence = fence;
	}
	fence->point = (struct femur_sync_point){ queue, queue->written + 1 };
	fence->completed = &queue->completed;
	atomic_init(&fence->host_dependent, femur_queue_may_be_blocked(queue));
	*(queue->first_pending ? &queue->last_pending->next : &queue->first_pending) = fence;
	queue->last_pending = fence;
	queue->waits_since_fence = 0;
	*out_signal = fence->signal;
	return FEMUR_OK;
}

static void submit(struct femur_queue *queue, const void *packet, uint32_t first_word)
{
	femur_ring_fill(queue, queue->written, packet);
	queue->ops->publish(queue, first_word, 1);
}

/*
 * Programs tend to ask for fences at a steady distance, such as after each kernel. A kernel where
 * the next request is expected carries a fence, which then needs no packet of its own. The caller
 * has just answered a request, which came when the queue ended at `position`.
 */
static void predict_request(struct femur_queue *queue, uint64_t position)
{
	const uint64_t distance = position - queue->last_request;

	if (distance && distance != queue->request_distance)
		queue->next_carrier = UINT64_MAX;
	else if (distance)
		queue->next_carrier = queue->written + distance - 1;
	else if (queue->next_carrier != UINT64_MAX)
		queue->next_carrier += queue->written - position;
	if (queue->written < queue->all_carry_until)
		queue->next_carrier = queue->written;
	queue->request_distance = distance ?: queue->request_distance;
	queue->last_request = queue->written;
}

/* A fence stands for all packets before it, which it can only with the barrier bit. */
static bool should_carry_fence(const struct femur_queue *queue, uint64_t position,
			       const hsa_kernel_dispatch_packet_t *packet)
{
	return position >= queue->next_carrier && packet->header & FEMUR_BARRIER_BIT;
}

enum femur_status femur_queue_dispatch(struct femur_queue *queue,
				       hsa_kernel_dispatch_packet_t *packet, bool carries_fence,
				       struct femur_fence **out_fence)
{
	if (carries_fence || should_carry_fence(queue, queue->written, packet)) {
		enum femur_status status =
			attach_fence(queue, &packet->completion_signal, out_fence);

		if (status && carries_fence)
			return status;
		if (queue->written >= MAX(queue->next_carrier, queue->all_carry_until))
			queue->next_carrier = UINT64_MAX;
		carries_fence = !status;
	}
	submit(queue, packet,
	       (femur_ring_kernel_header(queue, carries_fence) &
		(packet->header | ~FEMUR_BARRIER_BIT)) |
		       (uint32_t)packet->setup << 16);
	return FEMUR_OK;
}

/* Copies whole packets into the ring. Their headers are right as they are. */
static void copy_packets(struct femur_queue *queue, uint64_t position,
			 const hsa_kernel_dispatch_packet_t *packets, size_t count)
{
	const size_t before_end = MIN(count, queue->ring_mask + 1 - (position & queue->ring_mask));

	memcpy(femur_ring_slot(queue, position), packets, before_end * sizeof(*packets));
	memcpy(queue->ring, packets + before_end, (count - before_end) * sizeof(*packets));
}

uint16_t femur_queue_batch_header(const struct femur_device *device, bool barrier)
{
	return kernel_header(device, false, false) & (barrier ? UINT16_MAX : ~FEMUR_BARRIER_BIT);
}

/* A kernel without the barrier bit may start together with the one before, so it acquires alike. */
void femur_queue_dispatch_batch(struct femur_queue *queue,
				const hsa_kernel_dispatch_packet_t *packets, size_t count,
				bool wants_fence)
{
	const uint64_t first = queue->written, last = first + count - 1;
	hsa_signal_t signal = { 0 };

	if (wants_fence)
		queue->next_carrier = last;
	if (should_carry_fence(queue, last, &packets[count - 1]) &&
	    !attach_fence(queue, &signal, NULL))
		queue->last_pending->point.position = last + 1;
	if (last >= MAX(queue->next_carrier, queue->all_carry_until))
		queue->next_carrier = UINT64_MAX;

	const uint16_t header = femur_ring_kernel_header(queue, count == 1 && signal.handle);

	femur_ring_fill(queue, first, packets);
	copy_packets(queue, first + 1, packets + 1, count - 1);
	for (size_t i = 1; i < count && !(packets[i].header & FEMUR_BARRIER_BIT); i++)
		femur_ring_slot(queue, first + i)->header = header & ~FEMUR_BARRIER_BIT;
	if (count > 1 && signal.handle)
		femur_ring_slot(queue, last)->header = queue->kernel_headers[false][true];
	femur_ring_slot(queue, last)->completion_signal = signal;
	queue->ops->publish(queue, header | (uint32_t)packets->setup << 16, count);
}

/* A deferred queue finds its waits in the list, so the reference is listed before the packet. */
static enum femur_status append_barrier(struct femur_queue *queue, struct femur_fence_ref *awaited,
					bool carries_fence, struct femur_fence **out_fence)
{
	const bool acquires = femur_settings.safe || (carries_fence && queue->unacquired_writes);
	hsa_barrier_and_packet_t packet = { 0 };
	enum femur_status status =
		carries_fence ? attach_fence(queue, &packet.completion_signal, out_fence)
			      : FEMUR_OK;

	if (status)
		return status;
	if (awaited) {
		packet.dep_signal[0] = femur_fence_retain(awaited->fence)->signal;
		*(queue->first_awaited ? &queue->last_awaited->next : &queue->first_awaited) =
			awaited;
		queue->last_awaited = awaited;
	}
	submit(queue, &packet,
	       acquires	       ? ACQUIRING_FENCE_HEADER
	       : carries_fence ? FENCE_HEADER
			       : WAIT_HEADER);
	queue->unacquired_writes &= !carries_fence;
	return FEMUR_OK;
}

enum femur_status femur_queue_append_fence(struct femur_queue *queue,
					   struct femur_fence **out_fence)
{
	return append_barrier(queue, NULL, true, out_fence);
}

enum femur_status femur_queue_append_wait(struct femur_queue *queue, struct femur_fence *fence,
					  bool carries_fence)
{
	struct femur_fence_ref *ref = malloc(sizeof(*ref));

	if (!ref)
		return FEMUR_NO_MEMORY;
	*ref = (struct femur_fence_ref){ fence, queue->written + 1, NULL };
	if (!fence->point.queue || fence->device != queue->device)
		femur_queue_expect_foreign_writes(queue);

	enum femur_status status = append_barrier(
		queue, ref, carries_fence || ++queue->waits_since_fence >= WAITS_PER_FENCE, NULL);

	if (status)
		free(ref);
	return status;
}

void femur_queue_acquire_system(struct femur_queue *queue)
{
	queue->epoch = 0;
}

void femur_queue_expect_foreign_writes(struct femur_queue *queue)
{
	femur_queue_acquire_system(queue);
	queue->unacquired_writes = true;
}

/* The earliest pending fence at or after `position`, or NULL. */
static struct femur_fence *find_fence(struct femur_queue *queue, uint64_t position)
{
	struct femur_fence *fence = queue->first_pending;

	if (!fence || queue->last_pending->point.position < position)
		return NULL;
	if (queue->last_pending->point.position == position)
		return queue->last_pending;
	while (fence->point.position < position)
		fence = fence->next;
	return fence;
}

enum femur_status femur_queue_fence_at(struct femur_queue *queue, uint64_t position,
				       struct femur_fence **out_fence)
{
	const uint64_t end = queue->written;

	*out_fence = NULL;
	if (position <= queue->completed)
		return FEMUR_OK;
	*out_fence = femur_fence_retain(find_fence(queue, position));

	enum femur_status status =
		*out_fence ? FEMUR_OK : femur_queue_append_fence(queue, out_fence);

	if (position == end)
		predict_request(queue, end);
	return status;
}

/* A fence that the last kernel carries has that kernel's end as its time. */
enum femur_status femur_queue_timed_fence(struct femur_queue *queue, struct femur_fence **out_fence)
{
	const uint64_t end = queue->written;
	struct femur_fence *last = end > queue->last_request ? find_fence(queue, end) : NULL;
	enum femur_status status = FEMUR_OK;

	if (femur_fence_poll(last) == FEMUR_NOT_READY)
		*out_fence = femur_fence_retain(last);
	else
		status = femur_queue_append_fence(queue, out_fence);
	predict_request(queue, end);
	return status;
}

struct femur_sync_point femur_queue_tail(struct femur_queue *queue)
{
	femur_queue_lock(queue);

	const struct femur_sync_point tail = { queue, queue->written };

	femur_queue_unlock(queue);
	return tail;
}

bool femur_sync_point_passed(struct femur_sync_point point)
{
	return !point.queue || point.position <= point.queue->completed;
}

bool femur_sync_point_poll(struct femur_sync_point point)
{
	if (femur_sync_point_passed(point))
		return true;
	femur_queue_lock(point.queue);
	femur_queue_retire(point.queue);
	femur_queue_unlock(point.queue);
	return femur_sync_point_passed(point);
}

enum femur_status femur_sync_point_fence(struct femur_sync_point point,
					 struct femur_fence **out_fence)
{
	*out_fence = NULL;
	if (femur_sync_point_passed(point))
		return FEMUR_OK;
	femur_queue_lock(point.queue);

	enum femur_status status =
		femur_device_fault(point.queue->device)
			?: femur_queue_fence_at(point.queue, point.position, out_fence);

	femur_queue_unlock(point.queue);
	return status;
}

enum femur_status femur_sync_point_finish(struct femur_sync_point point, bool block)
{
	struct femur_fence *fence;

	return femur_sync_point_fence(point, &fence) ?: femur_fence_finish(fence, block);
}

bool femur_queue_follows(const struct femur_queue *queue, uint64_t position,
			 struct femur_sync_point point)
{
	for (const struct femur_fence_ref *ref = queue->first_awaited;
	     ref && ref->position <= position; ref = ref->next) {
		if (ref->fence->point.queue == point.queue &&
		    ref->fence->point.position >= point.position)
			return true;
	}
	return queue == point.queue && position >= point.position;
}

bool femur_queue_may_be_blocked(const struct femur_queue *queue)
{
	return queue->blocked_until > queue->completed;
}

bool femur_queue_blocked(struct femur_queue *queue)
{
	if (femur_queue_may_be_blocked(queue))
		femur_queue_retire(queue);
	return femur_queue_may_be_blocked(queue);
}

bool femur_queue_may_block(struct femur_queue *queue, bool by_kernel)
{
	return queue->ops->may_block(queue, by_kernel);
}

enum femur_status femur_queue_block(struct femur_queue *queue)
{
	if (!femur_queue_blocked(queue)) {
		struct femur_fence *fence;
		enum femur_status status = femur_queue_fence_at(queue, queue->written, &fence);

		if (status)
			return status;
		femur_fence_release(fence);
		queue->blocked_from = queue->written;
	}
	queue->blocked_until = queue->written + 1;
	return FEMUR_OK;
}

uint64_t femur_queue_generation(const struct femur_queue *queue)
{
	return queue->generation;
}

uint64_t femur_new_generation(void)
{
	static _Atomic uint64_t count;

	return ++count;
}
