#include "device/queues.h"

#include <stdlib.h>
#include <string.h>

#include "device/backlog.h"
#include "device/machine.h"
#include "util/env.h"

void femur_queue_fail(struct femur_queue *queue, enum femur_status fault, const char *reason)
{
	struct femur_device *device = queue->device;

	if (!femur_device_fault(device)) {
		femur_say("device %d stopped a kernel: %s", device->ordinal, reason);
		if (femur_machine.explain_fault)
			femur_machine.explain_fault(device, queue, 0);
	}
	femur_set_fault(fault);
}

/* Runs on ROCr's thread. The queue is dead, and its signals will never fire. */
static void on_queue_error(hsa_status_t error, hsa_queue_t *source, void *queue)
{
	bool address = (int)error == HSA_STATUS_ERROR_MEMORY_FAULT ||
		       (int)error == HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION;

	(void)source;
	femur_queue_fail(queue, address ? FEMUR_FAULT_ADDRESS : FEMUR_FAULT_QUEUE,
			 femur_hsa_describe(error));
}

/*
 * Kernels start sooner with their arguments in VRAM, and launches cost more. Like clr
 * (rocsettings.cpp) we choose that on gfx94x, and allow it where a read-back is known to suffice.
 */
static bool wants_kernarg_in_vram(const struct femur_device_info *info)
{
	return !femur_machine.safe && info->large_bar &&
	       (femur_is_gfx90a(info) || femur_is_cdna3_or_4(info)) &&
	       femur_env_flag("HIP_FORCE_DEV_KERNARG", femur_is_cdna3_or_4(info));
}

/*
 * The packet processor fetches arguments ahead, and on newer GPUs only from pages that may be
 * executed (clr, rocdevice.cpp).
 */
enum femur_status femur_queue_allocate_kernarg(const struct femur_queue *queue, size_t bytes,
					       char **out_block)
{
	const struct femur_device *device = queue->device;
	const hsa_agent_t agents[] = { device->agent, device->host->agent };
	hsa_amd_memory_pool_t pool = queue->kernarg_in_vram ? device->pools.coarse
				     : queue->safe	    ? device->host->pools.uncached
							    : device->host->pools.coarse;

	return femur_pool_allocate_executable(pool, bytes, agents, queue->kernarg_in_vram ? 2 : 1,
					      (void **)out_block);
}

/*
 * Agent scope is the least between two kernels (AMDGPUUsage). On gfx12 each acquires from the
 * system, as in clr (rocvirtual.cpp).
 */
static void choose_headers(struct femur_queue *queue)
{
	static const uint16_t headers[2][2] = {
		{ FEMUR_PACKET_HEADER(KERNEL_DISPATCH, AGENT, AGENT),
		  FEMUR_PACKET_HEADER(KERNEL_DISPATCH, AGENT, SYSTEM) },
		{ FEMUR_PACKET_HEADER(KERNEL_DISPATCH, SYSTEM, AGENT),
		  FEMUR_PACKET_HEADER(KERNEL_DISPATCH, SYSTEM, SYSTEM) },
	};
	const bool always_acquires = queue->safe || queue->device->info.major >= 12;

	for (int acquires = 0; acquires < 2; acquires++) {
		for (int releases = 0; releases < 2; releases++)
			queue->kernel_headers[acquires][releases] =
				headers[acquires || always_acquires][releases || queue->safe];
	}
}

static bool alike(const struct femur_queue_traits *a, const struct femur_queue_traits *b)
{
	return a->priority == b->priority && a->cooperative == b->cooperative &&
	       a->carrier == b->carrier && !memcmp(a->mask, b->mask, sizeof(a->mask));
}

/* ROCr counts compute units, and wants both of a multiprocessor that has two. */
static enum femur_status apply_mask(struct femur_queue *queue, const uint32_t *mask)
{
	const struct femur_device_info *info = &queue->device->info;
	uint32_t units[FEMUR_CU_MASK_WORDS] = { 0 };
	uint32_t count = MIN(info->compute_units, 32 * FEMUR_CU_MASK_WORDS);

	for (uint32_t unit = 0; unit < count; unit++) {
		uint32_t bit = unit / femur_cus_per_multiprocessor(info);

		units[unit / 32] |= (mask[bit / 32] >> bit % 32 & 1) << unit % 32;
	}

	hsa_status_t status =
		femur_hsa.amd_queue_cu_set_mask(queue->hsa, ROUND_UP(count, 32), units);

	/* That only says that HSA_CU_MASK took some away. */
	if ((int)status == HSA_STATUS_CU_MASK_REDUCED)
		return FEMUR_OK;
	return femur_hsa_check(status, "hsa_amd_queue_cu_set_mask");
}

static enum femur_status create_ring(struct femur_queue *queue)
{
	struct femur_device *device = queue->device;
	hsa_queue_t *hsa;
	enum femur_status status = FEMUR_HSA(queue_create, device->agent, FEMUR_QUEUE_PACKETS,
					     queue->traits.cooperative ? HSA_QUEUE_TYPE_COOPERATIVE
								       : HSA_QUEUE_TYPE_MULTI,
					     on_queue_error, queue, UINT32_MAX, UINT32_MAX, &hsa);

	if (status)
		return status;
	queue->hsa = hsa;
	queue->ring = hsa->base_address;
	queue->ring_mask = hsa->size - 1;
	queue->doorbell = hsa->doorbell_signal;
	/* With this variable, ROCr puts the ring in VRAM. */
	queue->indirect = queue->ring_write_combined = getenv("HSA_ALLOCATE_QUEUE_DEV_MEM") != NULL;

	/* Timed events read the timestamps of their fences. */
	status = FEMUR_HSA(amd_profiling_set_profiler_enabled, hsa, 1);
	if (!status && queue->traits.priority != FEMUR_PRIORITY_NORMAL)
		status = FEMUR_HSA(amd_queue_set_priority, hsa,
				   queue->traits.priority == FEMUR_PRIORITY_HIGH
					   ? HSA_AMD_QUEUE_PRIORITY_HIGH
					   : HSA_AMD_QUEUE_PRIORITY_LOW);
	if (!status && femur_queue_masked(&queue->traits))
		status = apply_mask(queue, queue->traits.mask);
	return status;
}

void femur_queue_start(struct femur_queue *queue, struct femur_device *device)
{
	*queue = (struct femur_queue){
		.episode = femur_queue_new_episode(),
		.safe = femur_machine.safe,
		.kernarg_in_vram = wants_kernarg_in_vram(&device->info),
		.hardware = queue,
		.chunk = FEMUR_KERNARG_CHUNKS - 1,
		.device = device,
	};
	choose_headers(queue);
}

/* Caller holds device->queues_lock. */
static enum femur_status add_queue(struct femur_device *device,
				   const struct femur_queue_traits *traits,
				   struct femur_queue **out_queue)
{
	if (device->queue_count == FEMUR_MAX_QUEUES)
		return femur_fail(FEMUR_NO_MEMORY, "device %d has %d queues, which is the limit",
				  device->ordinal, FEMUR_MAX_QUEUES);

	struct femur_queue *queue = aligned_alloc(128, ROUND_UP(sizeof(*queue), 128));

	if (!queue)
		return FEMUR_NO_MEMORY;
	femur_queue_start(queue, device);
	queue->index = device->queue_count;
	queue->traits = *traits;

	enum femur_status status = create_ring(queue);

	if (!status)
		status = femur_queue_allocate_kernarg(
			queue, FEMUR_KERNARG_CHUNKS * FEMUR_KERNARG_CHUNK_BYTES, &queue->kernarg);
	if (status) {
		if (queue->hsa)
			femur_hsa.queue_destroy(queue->hsa);
		free(queue);
		return status;
	}
	femur_log("device %d: created queue %u", device->ordinal, queue->index);
	device->queues[queue->index] = queue;
	device->queue_count++;
	*out_queue = queue;
	return FEMUR_OK;
}

static bool held(struct femur_queue *queue)
{
	if (queue->held_until <= queue->completed)
		return false;
	femur_lock(&queue->lock);

	bool result = femur_queue_held(queue);

	femur_unlock(&queue->lock);
	return result;
}

/* Caller holds device->queues_lock. Looks at no more than `limit` queues, and counts them. */
static struct femur_queue *least_used(struct femur_device *device,
				      const struct femur_queue_traits *traits, bool is_held,
				      unsigned limit, unsigned *out_count)
{
	struct femur_queue *best = NULL;

	*out_count = 0;
	for (unsigned i = 0; i < device->queue_count && *out_count < limit; i++) {
		struct femur_queue *queue = device->queues[i];

		if (!alike(&queue->traits, traits) || held(queue) != is_held)
			continue;
		++*out_count;
		if (!best || queue->users < best->users)
			best = queue;
	}
	return best;
}

/* Queues are never destroyed, so one whose mask nobody wants any more gets another. */
static struct femur_queue *remask_spare(struct femur_device *device,
					const struct femur_queue_traits *traits)
{
	for (unsigned i = 0; i < device->queue_count; i++) {
		struct femur_queue *queue = device->queues[i];
		struct femur_fence *fence;

		if (queue->users || !femur_queue_masked(&queue->traits) ||
		    femur_queue_try_fence(queue, femur_queue_written(queue), &fence) ||
		    femur_fence_finish(fence, false) || apply_mask(queue, traits->mask))
			continue;
		queue->traits = *traits;
		return queue;
	}
	return NULL;
}

enum femur_status femur_queue_acquire(struct femur_device *device,
				      const struct femur_queue_traits *traits,
				      struct femur_queue **out_queue)
{
	const unsigned limit = traits->cooperative ? 1
			       : traits->carrier   ? FEMUR_MAX_CARRIERS
						   : femur_machine.queues_per_priority;
	enum femur_status status = FEMUR_OK;
	unsigned count;

	pthread_mutex_lock(&device->queues_lock);

	struct femur_queue *best = least_used(device, traits, false, limit, &count);

	if (!best && femur_queue_masked(traits))
		best = remask_spare(device, traits);
	if (!best || (best->users && count < limit))
		status = add_queue(device, traits, &best);
	/* If the driver has no more queues to give, sharing one has to do. */
	if (!best)
		best = least_used(device, traits, true, FEMUR_MAX_QUEUES, &count);
	if (best)
		best->users++;
	pthread_mutex_unlock(&device->queues_lock);
	*out_queue = best;
	return best ? FEMUR_OK : status;
}

void femur_queue_release(struct femur_queue *queue)
{
	if (queue->backlog) {
		femur_backlog_release(queue);
		return;
	}
	pthread_mutex_lock(&queue->device->queues_lock);
	queue->users--;
	pthread_mutex_unlock(&queue->device->queues_lock);
}

/* Threads that ask at the same moment may together pass the limit, by one each. */
bool femur_queue_may_hold(struct femur_queue *queue)
{
	const struct femur_device *device = queue->device;
	unsigned count = 0;

	if (queue->backlog || device->queue_count <= FEMUR_MAX_HELD_QUEUES ||
	    femur_queue_held(queue))
		return true;
	for (unsigned i = 0; i < device->queue_count; i++) {
		struct femur_queue *other = device->queues[i];

		if (other->held_until > other->completed && femur_try_lock(&other->lock)) {
			femur_queue_retire(other);
			femur_unlock(&other->lock);
		}
		count += other->held_until > other->completed;
	}
	return count < FEMUR_MAX_HELD_QUEUES;
}
