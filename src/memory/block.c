#include "memory/block.h"

#include <stdlib.h>

#include "device/machine.h"
#include "memory/managed.h"
#include "memory/state.h"
#include "tool/tool.h"

#define INTERFACE_OF_ROCR_7_2 15

/*
 * ROCr replaces a block's whole list of agents each time, so two changes must not cross. No block
 * is destroyed while this is held.
 */
static struct femur_mutex mapping_lock = FEMUR_LOCK(PEER_MAPPING);

uint32_t femur_agents_of(uint64_t devices, hsa_agent_t *out_agents)
{
	uint32_t count = 0;

	for (int i = 0; i < femur_machine.device_count; i++) {
		if (devices >> i & 1)
			out_agents[count++] = femur_machine.agents[i];
	}
	return count;
}

static enum femur_status map_locked(struct femur_allocation *whole, uint64_t devices)
{
	hsa_agent_t agents[FEMUR_MAX_DEVICES];
	enum femur_status status =
		FEMUR_HSA(amd_agents_allow_access, femur_agents_of(devices | whole->mapped, agents),
			  agents, NULL, whole->base);

	if (!status)
		whole->mapped |= devices;
	return status;
}

enum femur_status femur_memory_map_for(struct femur_allocation *allocation, uint64_t devices)
{
	struct femur_allocation *whole = femur_allocation_whole(allocation);
	enum femur_status status = FEMUR_OK;

	if (devices & ~whole->mapped) {
		femur_mutex_lock(&mapping_lock);
		status = map_locked(whole, devices);
		femur_mutex_unlock(&mapping_lock);
	}
	if (devices & ~allocation->mapped)
		allocation->mapped |= whole->mapped;
	return status;
}

struct unmapped {
	const struct femur_device *owner;
	femur_allocations list;
	enum femur_status status;
};

static void list_unmapped(struct femur_allocation *allocation, void *data)
{
	struct unmapped *found = data;

	if (allocation->device == found->owner && femur_memory_is_ours_to_map(allocation) &&
	    !FEMUR_PUSH(found->list, femur_allocation_whole(allocation)))
		found->status = FEMUR_NO_MEMORY;
}

/* An allocation that was cut from a block catches up with the block's `mapped` when it is used. */
enum femur_status femur_memory_map_all_for(const struct femur_device *owner, uint64_t devices)
{
	struct unmapped found = { .owner = owner };

	femur_mutex_lock(&mapping_lock);
	femur_map_walk(list_unmapped, &found);
	for (size_t i = 0; i < found.list.count && !found.status; i++) {
		if (devices & ~found.list.items[i]->mapped)
			found.status = map_locked(found.list.items[i], devices);
	}
	femur_mutex_unlock(&mapping_lock);
	free(found.list.items);
	return found.status;
}

static hsa_amd_memory_pool_t host_pool(const struct femur_host *host, enum femur_memory_kind kind)
{
	if (kind == FEMUR_MEMORY_HOST_UNCACHED || kind == FEMUR_MEMORY_HOST_IO)
		return host->pools.extended;
	return kind == FEMUR_MEMORY_HOST_COARSE ? host->pools.coarse : host->pools.fine;
}

hsa_amd_memory_pool_t femur_memory_pool(const struct femur_device *device,
					enum femur_memory_kind kind)
{
	switch (kind) {
	case FEMUR_MEMORY_DEVICE_FINE:
		return device->pools.fine;
	case FEMUR_MEMORY_DEVICE_UNCACHED:
	case FEMUR_MEMORY_DEVICE_CONTIGUOUS:
		return device->pools.uncached;
	case FEMUR_MEMORY_DEVICE:
		return device->pools.coarse;
	default:
		return host_pool(device->host, kind);
	}
}

bool femur_memory_within_limit(const struct femur_device *device, size_t size)
{
	return femur_settings.memory_percent == 100 ||
	       device->memory->used_bytes + size <= device->info.memory_bytes;
}

/* ROCr packs up to one step into blocks that it keeps, and rounds anything larger up to a step. */
size_t femur_memory_loose_bytes(enum femur_memory_kind kind, size_t size)
{
	const size_t rounded = ROUND_UP(size, size > MIB(2) ? MIB(2) : FEMUR_PAGE_BYTES);

	return kind == FEMUR_MEMORY_DEVICE && (size <= MIB(2) || rounded - size > size / 64)
		       ? rounded
		       : 0;
}

void femur_memory_destroy(struct femur_allocation *allocation)
{
	/* femur_memory_map_all_for may have listed it before it left the address map. */
	femur_mutex_lock(&mapping_lock);
	femur_mutex_unlock(&mapping_lock);
	if (unlikely(femur_tools.need_separate_allocations))
		femur_tool_count_block(false);
	if (!femur_allocation_on_host(allocation))
		allocation->device->memory->used_bytes -=
			ROUND_UP(allocation->size, FEMUR_PAGE_BYTES);
	allocation->device->memory->loosely_packed -= femur_memory_loose_bytes(
		allocation->kind, ROUND_UP(allocation->size, FEMUR_PAGE_BYTES));
	if (allocation->kind == FEMUR_MEMORY_SIGNAL)
		femur_hsa.signal_destroy(allocation->signal);
	else if (femur_managed_moves(allocation))
		femur_managed_destroy(allocation);
	else
		femur_hsa.amd_memory_pool_free(allocation->base);
	free(allocation);
}

/* Only a signal without an interrupt gives out the address of its value. */
static enum femur_status create_signal(struct femur_allocation *allocation)
{
	enum femur_status status = FEMUR_HSA(amd_signal_create, 1, 0, NULL,
					     HSA_AMD_SIGNAL_AMD_GPU_ONLY, &allocation->signal);
	volatile hsa_signal_value_t *value;

	if (status)
		return status;
	status = FEMUR_HSA(amd_signal_value_pointer, allocation->signal, &value);
	if (status)
		femur_hsa.signal_destroy(allocation->signal);
	else
		allocation->base = (char *)value;
	return status;
}

bool femur_rocr_takes_uncached_flag(void)
{
	uint16_t minor = 0;

	femur_hsa.system_get_info((int)FEMUR_HSA_SYSTEM_INTERFACE_MINOR, &minor);
	return minor >= INTERFACE_OF_ROCR_7_2;
}

/* Over PCIe, gfx12.0 has only the coarse pool (ROCr, GpuAgent::InitRegionList). */
static enum femur_status create_on_device(const struct femur_device *device,
					  enum femur_memory_kind kind, size_t size, void **out_base)
{
	hsa_amd_memory_pool_t pool = femur_memory_pool(device, kind);
	uint32_t flags = kind == FEMUR_MEMORY_DEVICE_CONTIGUOUS ? FEMUR_HSA_POOL_CONTIGUOUS : 0;

	if (!pool.handle) {
		pool = device->pools.coarse;
		if (femur_rocr_takes_uncached_flag())
			flags |= FEMUR_HSA_POOL_UNCACHED;
		else if (!flags)
			return femur_fail(
				FEMUR_NO_MEMORY,
				"before 7.2, ROCr has no fine-grained memory on device %d",
				device->ordinal);
	}
	if (pool.handle == device->host->pools.coarse.handle)
		return femur_pool_allocate(kind == FEMUR_MEMORY_DEVICE ? pool
								       : device->host->pools.fine,
					   size, &device->agent, 1, out_base);

	hsa_status_t status = femur_hsa.amd_memory_pool_allocate(pool, size, flags, out_base);

	if (status == HSA_STATUS_ERROR_INVALID_ARGUMENT && flags & FEMUR_HSA_POOL_CONTIGUOUS)
		return femur_fail(FEMUR_UNSUPPORTED, "this ROCr has no contiguous memory");
	return femur_hsa_check(status, "hsa_amd_memory_pool_allocate");
}

static enum femur_status obtain(struct femur_allocation *allocation)
{
	const struct femur_device *device = allocation->device;
	void **base = (void **)&allocation->base;

	/* Rounding up to a page, here or in ROCr, must not wrap. */
	if (allocation->size > SIZE_MAX / 2)
		return FEMUR_NO_MEMORY;
	if (femur_allocation_on_host(allocation)) {
		allocation->mapped = UINT64_MAX;
		if (allocation->kind == FEMUR_MEMORY_SIGNAL)
			return create_signal(allocation);
		if (femur_managed_moves(allocation))
			return femur_managed_create(allocation);
		return femur_pool_allocate(
			host_pool(allocation->host ?: device->host, allocation->kind),
			allocation->size, femur_machine.agents, femur_machine.device_count, base);
	}

	if (!femur_memory_within_limit(device, allocation->size))
		return FEMUR_NO_MEMORY;

	enum femur_status status =
		create_on_device(device, allocation->kind, allocation->size, base);

	allocation->mapped = femur_device_mask(device);
	if (!status)
		device->memory->used_bytes += ROUND_UP(allocation->size, FEMUR_PAGE_BYTES);
	return status;
}

enum femur_status femur_memory_create(struct femur_device *device, enum femur_memory_kind kind,
				      enum femur_memory_owner owner, size_t size,
				      struct femur_allocation **out_allocation)
{
	return femur_memory_create_like(
		&(struct femur_allocation){
			.size = size, .device = device, .kind = kind, .owner = owner },
		out_allocation);
}

enum femur_status femur_memory_create_like(const struct femur_allocation *model,
					   struct femur_allocation **out_allocation)
{
	const struct femur_device *device = model->device;
	const size_t size = model->size;
	struct femur_allocation *allocation = malloc(sizeof(*allocation));

	if (!allocation)
		return FEMUR_NO_MEMORY;
	*allocation = *model;

	enum femur_status status = obtain(allocation);

	if (status) {
		free(allocation);
		return femur_fail(status, "device %d: cannot allocate %zu bytes", device->ordinal,
				  size);
	}
	if (unlikely(femur_tools.need_separate_allocations))
		femur_tool_count_block(true);
	device->memory->loosely_packed +=
		femur_memory_loose_bytes(model->kind, ROUND_UP(size, FEMUR_PAGE_BYTES));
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
enum femur_status femur_memory_republish(struct femur_allocation *allocation, uint64_t devices)
{
	enum femur_status status =
		femur_memory_map_for(allocation, devices | allocation->device->memory->peers);

	if (status)
		femur_map_remove(allocation->base, allocation->owner);
	else if (allocation->owner != FEMUR_OWNER_RUNTIME &&
		 allocation->kind != FEMUR_MEMORY_SIGNAL)
		FEMUR_NOTIFY(memory_allocate, allocation->base, allocation->size,
			     kind_for_tools(allocation), NULL, allocation->device->ordinal);
	return status;
}

enum femur_status femur_memory_publish(struct femur_allocation *allocation, uint64_t devices)
{
	return femur_map_insert(allocation) ?: femur_memory_republish(allocation, devices);
}
