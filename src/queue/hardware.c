#include "queue/hardware.h"

#include <stdlib.h>

#include "device/driver.h"
#include "queue/fault.h"
#include "queue/queue.h"

/*
 * ROCr 7.2 corrupts its heap if an intercepted queue has a long run of packets to pass on that
 * wraps around the ring. clr never submits more than this many at once.
 */
#define INTERCEPTED_PACKETS 256
/* A profiler adds packets of its own, so ours fill at most one part in this many of the real ring.
 */
#define INTERCEPTED_SHARE 4

/*
 * The read index of an intercepted queue says only that ROCr has tried to pass a packet on, and
 * ROCr 5.2 fails an assertion if the real ring was full (intercept_queue.cpp). Only fences show
 * that the real ring has room, so such a queue gets one in each stretch of packets. Returns the
 * position before which packets fit there.
 */
static uint64_t end_of_real_ring(struct femur_hardware_queue *hardware)
{
	struct femur_queue *queue = &hardware->queue;

	femur_queue_retire(queue);

	const uint64_t fenced =
		queue->first_pending ? queue->last_pending->point.position : queue->completed;

	if (queue->written - fenced >= hardware->capacity / 4)
		femur_queue_append_fence(queue, NULL);
	return queue->completed + MAX(hardware->hsa->size / INTERCEPTED_SHARE, hardware->capacity);
}

/*
 * The read index says that a slot is free, never that its packet is complete. One slot always stays
 * empty, as in clr, and one more is kept for a fence.
 */
bool femur_hardware_queue_has_slots(struct femur_hardware_queue *hardware, uint64_t count)
{
	struct femur_queue *queue = &hardware->queue;

	if (queue->written + count > queue->writable) {
		const uint64_t real_end =
			hardware->intercepted ? end_of_real_ring(hardware) : UINT64_MAX;
		const uint64_t read = femur_hsa.queue_load_read_index_scacquire(hardware->hsa);

		queue->writable = MIN(read + hardware->capacity, real_end) - 2;
	}
	return queue->written + count <= queue->writable;
}

bool femur_hardware_queue_has_recovered(struct femur_hardware_queue *hardware)
{
	femur_queue_retire(&hardware->queue);
	return hardware->chunk_ends[(hardware->chunk + 1) % FEMUR_KERNARG_CHUNKS] <=
		       hardware->queue.completed &&
	       femur_hardware_queue_has_slots(hardware, (hardware->capacity - 1) / 2);
}

/*
 * A full chunk of arguments is closed by a fence, and opened again only after the host has seen
 * that fence. Its first kernel therefore acquires, which drops the old lines from the GPU's caches.
 */
static enum femur_status make_room(struct femur_queue *queue, size_t kernarg_bytes)
{
	struct femur_hardware_queue *hardware = queue->hardware;
	const unsigned next = (hardware->chunk + 1) % FEMUR_KERNARG_CHUNKS;

	if (!femur_hardware_queue_has_slots(hardware, 1))
		return FEMUR_NOT_READY;
	if (kernarg_bytes <= queue->kernarg_left)
		return FEMUR_OK;
	if (queue->kernarg_next) {
		enum femur_status status = femur_queue_append_fence(queue, NULL);

		if (status)
			return status;
		hardware->chunk_ends[hardware->chunk] = queue->written;
		queue->kernarg_next = NULL;
		queue->kernarg_left = 0;
	} else if (hardware->chunk_ends[next] > queue->completed) {
		femur_queue_retire(queue);
		if (hardware->chunk_ends[next] > queue->completed)
			return FEMUR_NOT_READY;
	} else {
		hardware->chunk = next;
		queue->kernarg_next = hardware->kernarg + next * FEMUR_KERNARG_CHUNK_BYTES;
		queue->kernarg_left = FEMUR_KERNARG_CHUNK_BYTES;
	}
	return FEMUR_OK;
}

static void publish_to_hardware(struct femur_queue *queue, uint32_t first_word, size_t count)
{
	femur_ring_publish(queue, first_word, count, !queue->has_fast_path);
}

/* Threads that ask at the same moment may together pass the limit, by one each. */
static bool may_block(struct femur_queue *queue, bool by_kernel)
{
	const struct femur_queue_state *state = queue->device->queue;
	unsigned count = 0;

	(void)by_kernel;
	if (state->count <= FEMUR_MAX_BLOCKED_QUEUES || femur_queue_blocked(queue))
		return true;
	for (unsigned i = 0; i < state->count; i++) {
		struct femur_queue *other = &state->queues[i]->queue;

		if (femur_queue_may_be_blocked(other) && femur_spin_try_lock(&other->lock)) {
			femur_queue_retire(other);
			femur_queue_unlock(other);
		}
		count += femur_queue_may_be_blocked(other);
	}
	return count < FEMUR_MAX_BLOCKED_QUEUES;
}

static void release(struct femur_queue *queue)
{
	femur_mutex_lock(&queue->device->queue->lock);
	queue->hardware->users--;
	femur_mutex_unlock(&queue->device->queue->lock);
}

static const struct femur_queue_ops ops = { make_room, publish_to_hardware, may_block, release };

/* ROCr counts compute units, and wants both units of a multiprocessor that has two. */
enum femur_status femur_hardware_queue_set_mask(struct femur_hardware_queue *hardware,
						const uint32_t wanted[FEMUR_CU_MASK_WORDS])
{
	const struct femur_device *device = hardware->queue.device;
	const struct femur_device_info *info = &device->info;
	uint32_t mask[FEMUR_CU_MASK_WORDS], units[FEMUR_CU_MASK_WORDS] = { 0 };
	uint32_t count = MIN(info->compute_units, 32 * FEMUR_CU_MASK_WORDS);

	/* A new queue may use all of them. */
	if (femur_device_cu_mask(device, wanted, mask) == femur_device_mask_bits(device) &&
	    !femur_queue_masked(&hardware->queue.traits))
		return FEMUR_OK;
	for (uint32_t unit = 0; unit < count; unit++) {
		uint32_t bit = unit / femur_cus_per_multiprocessor(info);

		units[unit / 32] |= (mask[bit / 32] >> bit % 32 & 1) << unit % 32;
	}

	hsa_status_t status =
		femur_hsa.amd_queue_cu_set_mask(hardware->hsa, ROUND_UP(count, 32), units);

	/* This status only says that HSA_CU_MASK took some units away. */
	if ((int)status == HSA_STATUS_CU_MASK_REDUCED)
		return FEMUR_OK;
	return femur_hsa_check(status, "hsa_amd_queue_cu_set_mask");
}

static enum femur_status fault_for(hsa_status_t error, const struct femur_device *device)
{
	switch ((int)error) {
	case HSA_STATUS_ERROR_MEMORY_FAULT:
	case HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION:
		return FEMUR_FAULT_ADDRESS;
	case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
		return FEMUR_FAULT_RESOURCES;
	default:
		return device->asserted ? FEMUR_FAULT_ASSERT : FEMUR_FAULT_QUEUE;
	}
}

/* This runs on ROCr's thread. The queue is dead, and none of its fences will be signaled. */
static void on_queue_error(hsa_status_t error, hsa_queue_t *source, void *queue)
{
	(void)source;
	femur_queue_fail(queue, fault_for(error, femur_queue_device(queue)),
			 femur_hsa_describe(error));
}

static enum femur_status create_ring(struct femur_hardware_queue *hardware)
{
	struct femur_queue *queue = &hardware->queue;
	hsa_queue_t *hsa;
	enum femur_status status = FEMUR_HSA(
		queue_create, queue->device->agent, femur_settings.queue_packets,
		queue->traits.cooperative ? HSA_QUEUE_TYPE_COOPERATIVE : HSA_QUEUE_TYPE_MULTI,
		on_queue_error, queue, UINT32_MAX, UINT32_MAX, &hsa);

	if (status)
		return status;
	hardware->hsa = hsa;
	hardware->intercepted = femur_hsa_is_intercepted(hsa);
	hardware->capacity =
		hardware->intercepted ? MIN(hsa->size, INTERCEPTED_PACKETS) : hsa->size;
	/* On WSL2, a doorbell is a call into the driver. */
	if (!femur_settings.safe && !femur_driver_is_wsl())
		hardware->direct = femur_hsa_direct_doorbell(hsa);
	queue->ring = hsa->base_address;
	queue->ring_mask = hsa->size - 1;
	/* With this variable, ROCr puts the ring in VRAM, which is write-combined. */
	queue->has_fast_path = !getenv("HSA_ALLOCATE_QUEUE_DEV_MEM");
	/* The fast path of a launch never waits. */
	queue->has_fast_path &= !femur_settings.serialize_kernels;

	/* Timed events read the timestamps of their fences. */
	status = FEMUR_HSA(amd_profiling_set_profiler_enabled, hsa, 1);
	if (!status && queue->traits.priority != FEMUR_PRIORITY_NORMAL)
		status = FEMUR_HSA(amd_queue_set_priority, hsa,
				   queue->traits.priority == FEMUR_PRIORITY_HIGH
					   ? HSA_AMD_QUEUE_PRIORITY_HIGH
					   : HSA_AMD_QUEUE_PRIORITY_LOW);
	return status ?: femur_hardware_queue_set_mask(hardware, queue->traits.mask);
}

enum femur_status femur_hardware_queue_create(struct femur_device *device,
					      const struct femur_queue_traits *traits,
					      struct femur_hardware_queue **out_queue)
{
	struct femur_queue_state *state = device->queue;

	if (state->count == FEMUR_MAX_QUEUES)
		return femur_fail(FEMUR_NO_MEMORY, "device %d has %d queues, which is the limit",
				  device->ordinal, FEMUR_MAX_QUEUES);

	struct femur_hardware_queue *hardware =
		aligned_alloc(128, ROUND_UP(sizeof(*hardware), 128));

	if (!hardware)
		return FEMUR_NO_MEMORY;
	*hardware = (struct femur_hardware_queue){ .chunk = FEMUR_KERNARG_CHUNKS - 1,
						   .index = state->count };
	femur_queue_init(&hardware->queue, device);
	hardware->queue.ops = &ops;
	hardware->queue.hardware = hardware;
	hardware->queue.traits = *traits;

	enum femur_status status =
		create_ring(hardware)
			?: femur_kernarg_allocate(device,
						  FEMUR_KERNARG_CHUNKS * FEMUR_KERNARG_CHUNK_BYTES,
						  &hardware->kernarg);

	if (status) {
		if (hardware->hsa)
			femur_hsa.queue_destroy(hardware->hsa);
		free(hardware);
		return status;
	}
	femur_log("device %d: created queue %u, whose doorbell %s rings", device->ordinal,
		  hardware->index, hardware->direct.bell ? "Femur" : "ROCr");
	*out_queue = state->queues[hardware->index] = hardware;
	state->count++;
	return FEMUR_OK;
}
