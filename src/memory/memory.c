#include "memory/memory.h"

#include <stdlib.h>
#include <string.h>

#include "device/machine.h"
#include "memory/cache.h"
#include "memory/state.h"
#include "queue/dma.h"
#include "queue/wait.h"
#include "tool/tool.h"

enum femur_status femur_memory_create(struct femur_device *device, enum femur_memory_kind kind,
				      enum femur_memory_owner owner, size_t size,
				      struct femur_allocation **out_allocation)
{
	struct femur_allocation *allocation = malloc(sizeof(*allocation));

	if (!allocation)
		return FEMUR_NO_MEMORY;
	*allocation = (struct femur_allocation){
		.size = size, .device = device, .kind = kind, .owner = owner
	};

	enum femur_status status = femur_memory_obtain(allocation);

	if (status == FEMUR_NO_MEMORY && femur_cache_trim(device))
		status = femur_memory_obtain(allocation);
	if (status) {
		free(allocation);
		return femur_fail(status, "device %d: cannot allocate %zu bytes", device->ordinal,
				  size);
	}
	*out_allocation = allocation;
	return FEMUR_OK;
}

static enum femur_tool_memory kind_for_tools(const struct femur_allocation *allocation)
{
	if (allocation->owner == FEMUR_OWNER_POOL)
		return FEMUR_TOOL_POOL_MEMORY;
	if (allocation->owner == FEMUR_OWNER_GRAPH)
		return FEMUR_TOOL_GRAPH_MEMORY;
	if (allocation->kind == FEMUR_MEMORY_MANAGED)
		return FEMUR_TOOL_MANAGED_MEMORY;
	return femur_allocation_on_host(allocation) ? FEMUR_TOOL_PINNED_MEMORY
						    : FEMUR_TOOL_DEVICE_MEMORY;
}

/* The peers are read once the map shows the allocation, so none that is being enabled is missed. */
static enum femur_status finish_publishing(struct femur_allocation *allocation, uint64_t devices)
{
	enum femur_status status =
		femur_memory_map_for(allocation, devices | allocation->device->memory->peers);

	if (status)
		femur_map_remove(allocation->base, allocation->owner);
	else if (allocation->owner != FEMUR_OWNER_RUNTIME &&
		 allocation->kind != FEMUR_MEMORY_SIGNAL)
		FEMUR_NOTIFY(memory_allocate, allocation->base, allocation->size,
			     kind_for_tools(allocation), NULL);
	return status;
}

enum femur_status femur_memory_publish(struct femur_allocation *allocation, uint64_t devices)
{
	return femur_map_insert(allocation) ?: finish_publishing(allocation, devices);
}

enum femur_status femur_memory_allocate(struct femur_device *device, enum femur_memory_kind kind,
					enum femur_memory_owner owner, size_t size,
					struct femur_allocation **out_allocation)
{
	struct femur_allocation *allocation =
		owner == FEMUR_OWNER_PROGRAM ? femur_cache_take(device, kind, size) : NULL;
	enum femur_status status;

	if (allocation)
		status = finish_publishing(allocation, 0);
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

enum femur_status femur_memory_discard(void *base, enum femur_memory_owner owner)
{
	struct femur_allocation *allocation = femur_map_remove(base, owner);

	if (!allocation)
		return femur_fail(FEMUR_BAD_VALUE, "%p is not the start of an allocation", base);
	femur_memory_destroy(allocation);
	return FEMUR_OK;
}

enum femur_status femur_devices_wait(uint64_t devices)
{
	enum femur_status status = FEMUR_OK;

	for (; devices && !status; devices &= devices - 1)
		status = femur_device_finish(femur_device_at(__builtin_ctzll(devices)), true);
	return status;
}

/*
 * Kernels reach memory through pointers that we never see, so nothing short of waiting for the
 * whole device is sound. Programs rely on that wait, too.
 */
enum femur_status femur_memory_wait(const struct femur_allocation *allocation)
{
	return femur_devices_wait(allocation->users | femur_device_mask(allocation->device));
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
	femur_cache_trim(device);
	for (int i = 0; i < femur_machine.device_count; i++)
		femur_device_at(i)->memory->peers &= ~femur_device_mask(device);
	return status;
}

size_t femur_memory_used(const struct femur_device *device)
{
	return device->memory->used_bytes;
}

size_t femur_memory_available(const struct femur_device *device)
{
	femur_cache_trim(device);

	size_t used = femur_memory_used(device);
	uint64_t available;

	/* Only the driver knows what other processes use, and older ROCr cannot ask it. */
	if (femur_hsa.agent_get_info(device->agent, (int)FEMUR_HSA_AGENT_MEMORY_AVAIL,
				     &available) == HSA_STATUS_SUCCESS)
		return MIN(available, device->info.memory_bytes);
	return device->info.memory_bytes - MIN(used, device->info.memory_bytes);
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
