#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

#include "device/machine.h"
#include "memory/cache.h"
#include "memory/heap.h"
#include "memory/state.h"
#include "queue/dma.h"
#include "queue/wait.h"
#include "tool/tool.h"

/* The heap of a device keeps this much beyond what is in use, if that is in idle chunks. */
#define KEPT_BYTES MIB(16)

static enum femur_status take_from_heap(struct femur_device *device, enum femur_memory_owner owner,
					size_t size, struct femur_allocation **out_allocation)
{
	struct femur_memory_state *state = device->memory;
	struct femur_heap_block *block = NULL;

	femur_mutex_lock(&state->heap_lock);
	if (!state->heap && (state->heap = malloc(sizeof(*state->heap))))
		femur_heap_start(state->heap, device, SIZE_MAX);
	if (state->heap)
		block = femur_heap_find(state->heap, &(struct femur_heap_request){ .size = size })
				?: femur_heap_grow(state->heap, size);

	enum femur_status status = block ? femur_heap_take(block, size, owner) : FEMUR_NO_MEMORY;

	femur_mutex_unlock(&state->heap_lock);
	if (!status)
		*out_allocation = &block->allocation;
	return status;
}

static bool trim_heap(struct femur_memory_state *state, size_t kept_bytes)
{
	const size_t before = state->heap ? state->heap->reserved : 0;

	if (before)
		femur_heap_trim(state->heap, state->heap->used + kept_bytes, 0);
	return before && state->heap->reserved < before;
}

static void give_to_heap(struct femur_allocation *allocation)
{
	struct femur_memory_state *state = allocation->device->memory;

	femur_mutex_lock(&state->heap_lock);
	femur_heap_give((struct femur_heap_block *)allocation);
	trim_heap(state, KEPT_BYTES);
	femur_mutex_unlock(&state->heap_lock);
}

bool femur_memory_trim(const struct femur_device *device)
{
	femur_mutex_lock(&device->memory->heap_lock);

	const bool any = trim_heap(device->memory, 0);

	femur_mutex_unlock(&device->memory->heap_lock);
	return femur_cache_trim(device) || any;
}

/*
 * A block of ROCr's own suits IPC and the finding of faults best. But ROCr can waste half of the
 * memory, so once such blocks come to 0.25% of the device, the heap takes over.
 */
static bool suits_heap(const struct femur_device *device, enum femur_memory_kind kind, size_t size)
{
	return femur_memory_loose_bytes(kind, size) && !femur_tools.need_separate_allocations &&
	       device->memory->loosely_packed > device->info.memory_bytes / 400;
}

static enum femur_status allocate_block(struct femur_device *device, enum femur_memory_kind kind,
					enum femur_memory_owner owner, size_t size,
					struct femur_allocation **out_allocation)
{
	struct femur_allocation *allocation =
		owner == FEMUR_OWNER_PROGRAM ? femur_cache_take(device, kind, size) : NULL;
	enum femur_status status;

	if (allocation)
		status = femur_memory_republish(allocation, 0);
	else if (owner != FEMUR_OWNER_RUNTIME && suits_heap(device, kind, size))
		return take_from_heap(device, owner, size, out_allocation);
	else if ((status = femur_memory_create(device, kind, owner, size, &allocation)))
		return status;
	else
		status = femur_memory_publish(allocation, 0);
	if (status)
		femur_memory_destroy(allocation);
	else
		*out_allocation = allocation;
	return status;
}

enum femur_status femur_memory_allocate(struct femur_device *device, enum femur_memory_kind kind,
					enum femur_memory_owner owner, size_t size,
					struct femur_allocation **out_allocation)
{
	enum femur_status status = allocate_block(device, kind, owner, size, out_allocation);

	return unlikely(status == FEMUR_NO_MEMORY) && femur_memory_trim(device)
		       ? allocate_block(device, kind, owner, size, out_allocation)
		       : status;
}

enum femur_status femur_memory_allocate_by_policy(struct femur_device *device,
						  enum femur_memory_kind kind, size_t size,
						  struct femur_allocation **out_allocation)
{
	const struct femur_allocation model = {
		.size = size, .device = device, .host = femur_host_by_policy(), .kind = kind
	};
	enum femur_status status = femur_memory_create_like(&model, out_allocation);

	if (!status && (status = femur_memory_publish(*out_allocation, 0)))
		femur_memory_destroy(*out_allocation);
	return status;
}

enum femur_status femur_memory_allocate_packed(struct femur_device *device, size_t size,
					       char **out_base)
{
	const bool packed = (size <= FEMUR_HEAP_STEP && !femur_tools.need_separate_allocations) ||
			    suits_heap(device, FEMUR_MEMORY_DEVICE, size);
	struct femur_allocation *allocation;
	enum femur_status status =
		packed ? take_from_heap(device, FEMUR_OWNER_RUNTIME, MAX(size, 1), &allocation)
		       : femur_memory_allocate(device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_RUNTIME,
					       MAX(size, 1), &allocation);

	if (!status)
		*out_base = allocation->base;
	return status;
}

enum femur_status femur_memory_discard(void *base, enum femur_memory_owner owner)
{
	struct femur_allocation *allocation = femur_map_remove(base, owner);

	if (!allocation)
		return femur_fail(FEMUR_BAD_VALUE, "%p is not the start of an allocation", base);
	if (allocation->whole)
		give_to_heap(allocation);
	else
		femur_memory_destroy(allocation);
	return FEMUR_OK;
}

enum femur_status femur_devices_wait(uint64_t devices)
{
	enum femur_status status = FEMUR_OK;

	devices &= UINT64_MAX >> (64 - femur_machine.device_count);
	for (; devices && !status; devices &= devices - 1)
		status = femur_device_finish(femur_device_at(__builtin_ctzll(devices)), true);
	return status;
}

/*
 * Kernels reach memory through pointers that we never see, so nothing is sound but to wait for
 * every device that could. Programs rely on that wait, too.
 */
enum femur_status femur_memory_wait(const struct femur_allocation *allocation)
{
	return femur_devices_wait((allocation->whole ?: allocation)->mapped | allocation->users |
				  femur_device_mask(allocation->device));
}

enum femur_status femur_memory_free(void *base, enum femur_memory_owner owner)
{
	if (femur_shutting_down()) {
		FEMUR_NOTIFY(memory_free, base, NULL);
		return FEMUR_OK;
	}

	struct femur_allocation *allocation = femur_map_find(base);

	if (allocation && allocation->base == base) {
		enum femur_status status = femur_memory_wait(allocation);

		if (status || (owner == FEMUR_OWNER_PROGRAM && allocation->owner == owner &&
			       femur_cache_keep(allocation)))
			return status;
	}
	return femur_memory_discard(base, owner);
}

enum femur_status femur_memory_clear(struct femur_allocation *allocation)
{
	struct femur_device *device = allocation->device;
	struct femur_allocation *zeros;
	struct femur_fence *done;
	enum femur_status status = femur_memory_create(
		device, FEMUR_MEMORY_HOST, FEMUR_OWNER_RUNTIME, allocation->size, &zeros);

	if (status)
		return status;

	const struct femur_dma_copy copy = { { allocation->base, device, false },
					     { memset(zeros->base, 0, zeros->size), device, true },
					     zeros->size };

	status = femur_dma_start(&copy, &done) ?: femur_fence_finish(done, true);
	if (status < FEMUR_FAULT_ADDRESS)
		femur_memory_destroy(zeros);
	return status;
}

enum femur_status femur_memory_reset(struct femur_device *device)
{
	femur_allocations list = { 0 };
	enum femur_status status =
		femur_map_list(device, FEMUR_OWNER_PROGRAM, &list) ? FEMUR_OK : FEMUR_NO_MEMORY;

	for (size_t i = 0; i < list.count && !status; i++)
		status = femur_memory_free(list.items[i]->base, FEMUR_OWNER_PROGRAM);
	free(list.items);
	femur_memory_trim(device);
	for (int i = 0; i < femur_machine.device_count; i++)
		femur_device_at(i)->memory->peers &= ~femur_device_mask(device);
	device->memory->peers = 0;
	return status;
}

size_t femur_memory_used(const struct femur_device *device)
{
	return device->memory->used_bytes;
}

size_t femur_memory_available(const struct femur_device *device)
{
	femur_memory_trim(device);

	const size_t total = device->info.memory_bytes;
	uint64_t available = total - MIN(femur_memory_used(device), total), by_driver;

	/* Only the driver knows what other processes use, and older ROCr cannot ask it. */
	if (femur_hsa.agent_get_info(device->agent, (int)FEMUR_HSA_AGENT_MEMORY_AVAIL,
				     &by_driver) == HSA_STATUS_SUCCESS)
		available = MIN(by_driver, femur_settings.memory_percent < 100 ? available : total);
	return available - MIN(available, femur_settings.hidden_free_bytes);
}

bool femur_memory_reach_slowly(struct femur_allocation *allocation,
			       const struct femur_device *device)
{
	uint64_t mask = femur_device_mask(device);

	if (!(allocation->mapped & mask) &&
	    (!femur_memory_is_ours_to_map(allocation) ||
	     !femur_device_link(device, allocation->device).accessible ||
	     femur_memory_map_for(allocation, mask)))
		return false;
	allocation->users |= mask;
	return true;
}

/* Disabling leaves existing mappings, as in AMD's runtime: a copy may be using them. */
enum femur_status femur_memory_set_peer_access(const struct femur_device *device,
					       const struct femur_device *peer, bool enabled)
{
	_Atomic uint64_t *peers = &peer->memory->peers;
	uint64_t mask = femur_device_mask(device);

	if (!enabled)
		return atomic_fetch_and(peers, ~mask) & mask ? FEMUR_OK : FEMUR_BAD_VALUE;
	if (atomic_fetch_or(peers, mask) & mask)
		return FEMUR_BAD_VALUE;

	enum femur_status status = femur_memory_map_all_for(peer, mask);

	if (status)
		*peers &= ~mask;
	return status;
}
