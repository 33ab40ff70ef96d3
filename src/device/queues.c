#include "device/queues.h"

#include <stdlib.h>

#include "device/machine.h"
#include "device/queue.h"
#include "util/env.h"

/* Runs on ROCr's thread. The queue is dead, and its signals will never fire. */
static void on_queue_error(hsa_status_t error, hsa_queue_t *source, void *data)
{
	struct femur_device *device = data;
	bool address = (int)error == HSA_STATUS_ERROR_MEMORY_FAULT ||
		       (int)error == HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION;

	(void)source;
	if (!femur_device_fault(device))
		femur_say("device %d stopped a kernel: %s", device->ordinal,
			  femur_hsa_describe(error));
	femur_set_fault(address ? FEMUR_FAULT_ADDRESS : FEMUR_FAULT_QUEUE);
}

/*
 * Kernels start sooner with their arguments in VRAM, and launches cost more. Like clr
 * (rocsettings.cpp) we choose that on gfx94x, and allow it where a read-back is known to suffice.
 */
static bool wants_kernarg_in_vram(const struct femur_device_info *info)
{
	bool gfx90a = info->major == 9 && info->minor == 0 && info->stepping == 10;
	bool gfx94x = info->major == 9 && info->minor >= 4;

	return !femur_machine.safe && info->large_bar && (gfx90a || gfx94x) &&
	       femur_env_flag("HIP_FORCE_DEV_KERNARG", gfx94x);
}

static enum femur_status allocate_kernarg(struct femur_queue *queue)
{
	const struct femur_device *device = queue->device;
	hsa_agent_t agents[] = { device->agent, device->host->agent };
	hsa_amd_memory_pool_t pool = device->host->pools.coarse;

	queue->kernarg_in_vram = wants_kernarg_in_vram(&device->info);
	if (queue->kernarg_in_vram)
		pool = device->pools.coarse;
	else if (femur_machine.safe)
		pool = device->host->pools.uncached;
	return femur_pool_allocate(pool, FEMUR_KERNARG_CHUNKS * FEMUR_KERNARG_CHUNK_BYTES, agents,
				   queue->kernarg_in_vram ? 2 : 1, (void **)&queue->kernarg);
}

static enum femur_status create_ring(struct femur_queue *queue)
{
	struct femur_device *device = queue->device;
	hsa_queue_t *hsa;
	enum femur_status status =
		FEMUR_HSA(queue_create, device->agent, FEMUR_QUEUE_PACKETS, HSA_QUEUE_TYPE_MULTI,
			  on_queue_error, device, UINT32_MAX, UINT32_MAX, &hsa);

	if (status)
		return status;
	queue->hsa = hsa;
	queue->ring = hsa->base_address;
	queue->ring_mask = hsa->size - 1;
	queue->doorbell = hsa->doorbell_signal;
	/* With this variable, ROCr puts the ring in VRAM. */
	queue->ring_write_combined = getenv("HSA_ALLOCATE_QUEUE_DEV_MEM") != NULL;

	/* Timed events read the timestamps of their fences. */
	status = FEMUR_HSA(amd_profiling_set_profiler_enabled, hsa, 1);
	if (!status && queue->priority != FEMUR_PRIORITY_NORMAL)
		status = FEMUR_HSA(amd_queue_set_priority, hsa,
				   queue->priority == FEMUR_PRIORITY_HIGH
					   ? HSA_AMD_QUEUE_PRIORITY_HIGH
					   : HSA_AMD_QUEUE_PRIORITY_LOW);
	return status;
}

/* Caller holds device->queues_lock. */
static enum femur_status add_queue(struct femur_device *device, enum femur_priority priority,
				   struct femur_queue **out_queue)
{
	struct femur_queue *queue = aligned_alloc(128, ROUND_UP(sizeof(*queue), 128));

	if (!queue)
		return FEMUR_NO_MEMORY;
	*queue = (struct femur_queue){
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.safe = femur_machine.safe,
		.chunk = FEMUR_KERNARG_CHUNKS - 1,
		.device = device,
		.index = device->queue_count,
		.priority = priority,
	};

	enum femur_status status = create_ring(queue);

	if (!status)
		status = allocate_kernarg(queue);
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

enum femur_status femur_queue_acquire(struct femur_device *device, enum femur_priority priority,
				      struct femur_queue **out_queue)
{
	enum femur_status status = FEMUR_OK;
	struct femur_queue *best = NULL;
	unsigned count = 0;

	pthread_mutex_lock(&device->queues_lock);
	for (unsigned i = 0; i < device->queue_count; i++) {
		struct femur_queue *queue = device->queues[i];

		if (queue->priority != priority)
			continue;
		count++;
		if (!best || queue->users < best->users)
			best = queue;
	}
	if (!best || (best->users && count < femur_machine.queues_per_priority))
		status = add_queue(device, priority, &best);
	if (best)
		best->users++;
	pthread_mutex_unlock(&device->queues_lock);
	*out_queue = best;
	/* If the driver has no more queues to give, sharing one is as good. */
	return best ? FEMUR_OK : status;
}

void femur_queue_release(struct femur_queue *queue)
{
	pthread_mutex_lock(&queue->device->queues_lock);
	queue->users--;
	pthread_mutex_unlock(&queue->device->queues_lock);
}

enum femur_status femur_queues_finish(struct femur_device *device, const uint64_t *positions,
				      unsigned count, bool block)
{
	struct femur_fence *fences[FEMUR_MAX_QUEUES];
	enum femur_status status = femur_device_fault(device);
	unsigned fenced = 0;

	/* All fences go in before the first wait, so that they run side by side. */
	for (; fenced < count && !status; fenced++)
		status = femur_queue_fence(device->queues[fenced], positions[fenced],
					   &fences[fenced]);
	for (unsigned i = 0; i < fenced; i++) {
		if (status)
			femur_fence_release(fences[i]);
		else
			status = femur_fence_finish(fences[i], block);
	}
	return status;
}

static enum femur_status finish_device(struct femur_device *device, bool block)
{
	uint64_t positions[FEMUR_MAX_QUEUES];
	unsigned count = device->queue_count;

	if (!count)
		return femur_device_fault(device);
	for (unsigned i = 0; i < count; i++)
		positions[i] = femur_queue_written(device->queues[i]);
	return femur_queues_finish(device, positions, count, block);
}

enum femur_status femur_device_wait(struct femur_device *device)
{
	return finish_device(device, true);
}

enum femur_status femur_device_poll(struct femur_device *device)
{
	return finish_device(device, false);
}
