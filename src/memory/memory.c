#include "memory/memory.h"

#include <stdlib.h>

#include "device/machine.h"
#include "device/spots.h"
#include "memory/managed.h"
#include "memory/pin.h"
#include "memory/spares.h"
#include "trace/checked.h"
#include "util/vector.h"

#define INTERFACE_OF_ROCR_7_2 15

static struct {
	_Atomic size_t used_bytes;
	_Atomic uint64_t peers; /* The devices that have asked for access to this one. */
} accounts[FEMUR_MAX_DEVICES];

/* ROCr replaces a block's whole list of agents each time, so two changes must not cross. */
static pthread_mutex_t mapping_lock = PTHREAD_MUTEX_INITIALIZER;

uint32_t femur_agents_of(uint64_t devices, hsa_agent_t *out_agents)
{
	uint32_t count = 0;

	for (int i = 0; i < femur_machine.device_count; i++) {
		if (devices >> i & 1)
			out_agents[count++] = femur_machine.agents[i];
	}
	return count;
}

enum femur_status femur_memory_map_for(struct femur_allocation *allocation, uint64_t devices)
{
	struct femur_allocation *whole = femur_allocation_whole(allocation);
	hsa_agent_t agents[FEMUR_MAX_DEVICES];
	enum femur_status status = FEMUR_OK;

	if (devices & ~whole->mapped) {
		pthread_mutex_lock(&mapping_lock);
		status = FEMUR_HSA(amd_agents_allow_access,
				   femur_agents_of(devices | whole->mapped, agents), agents, NULL,
				   whole->base);
		if (!status)
			whole->mapped |= devices;
		pthread_mutex_unlock(&mapping_lock);
	}
	if (devices & ~allocation->mapped)
		allocation->mapped |= whole->mapped;
	return status;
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
	case FEMUR_MEMORY_HOST:
	case FEMUR_MEMORY_MANAGED:
	case FEMUR_MEMORY_SIGNAL:
		return device->host->pools.fine;
	case FEMUR_MEMORY_HOST_COARSE:
		return device->host->pools.coarse;
	default:
		return device->pools.coarse;
	}
}

void femur_memory_destroy(struct femur_allocation *allocation)
{
	if (!femur_allocation_on_host(allocation))
		accounts[allocation->device->ordinal].used_bytes -=
			ROUND_UP(allocation->size, FEMUR_PAGE_BYTES);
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

/* An older ROCr ignores the flag, and would give cached memory. */
static bool takes_uncached_flag(void)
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
		if (takes_uncached_flag())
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

static enum femur_status create(struct femur_allocation *allocation)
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
		return femur_pool_allocate(femur_memory_pool(device, allocation->kind),
					   allocation->size, femur_machine.agents,
					   femur_machine.device_count, base);
	}

	enum femur_status status =
		create_on_device(device, allocation->kind, allocation->size, base);

	allocation->mapped = femur_device_mask(device);
	if (!status)
		accounts[device->ordinal].used_bytes +=
			ROUND_UP(allocation->size, FEMUR_PAGE_BYTES);
	return status;
}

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

	enum femur_status status = create(allocation);

	if (status == FEMUR_NO_MEMORY && femur_spares_trim(device))
		status = create(allocation);
	if (status) {
		free(allocation);
		return femur_fail(status, "device %d: cannot allocate %zu bytes", device->ordinal,
				  size);
	}
	*out_allocation = allocation;
	return FEMUR_OK;
}

static FEMUR_COLD void tell_checker(const struct femur_allocation *allocation)
{
	enum femur_checked_memory kind = FEMUR_CHECKED_DEVICE;

	if (allocation->owner == FEMUR_OWNER_RUNTIME || allocation->kind == FEMUR_MEMORY_SIGNAL)
		return;
	if (allocation->owner == FEMUR_OWNER_POOL)
		kind = FEMUR_CHECKED_POOL;
	else if (allocation->owner == FEMUR_OWNER_GRAPH)
		kind = FEMUR_CHECKED_GRAPH;
	else if (allocation->kind == FEMUR_MEMORY_MANAGED)
		kind = FEMUR_CHECKED_MANAGED;
	else if (femur_allocation_on_host(allocation))
		kind = FEMUR_CHECKED_PINNED;
	femur_checker->allocate(allocation->base, allocation->size, kind, NULL);
}

enum femur_status femur_memory_publish(struct femur_allocation *allocation, uint64_t devices)
{
	enum femur_status status = femur_map_insert(allocation);

	if (status)
		return status;
	/* Peers are read after the insertion, so one that is being enabled cannot be missed. */
	status = femur_memory_map_for(allocation,
				      devices | accounts[allocation->device->ordinal].peers);
	if (status)
		femur_map_remove(allocation->base, allocation->owner);
	else if (unlikely(femur_checker))
		tell_checker(allocation);
	return status;
}

enum femur_status femur_memory_allocate(struct femur_device *device, enum femur_memory_kind kind,
					enum femur_memory_owner owner, size_t size,
					struct femur_allocation **out_allocation)
{
	struct femur_allocation *allocation =
		owner == FEMUR_OWNER_PROGRAM ? femur_spare_take(device, kind, size) : NULL;
	enum femur_status status;

	/* As in femur_memory_publish, the peers are read once the map shows it. */
	if (allocation) {
		*out_allocation = allocation;
		status = femur_memory_map_for(allocation, accounts[device->ordinal].peers);
		if (status)
			femur_memory_discard(allocation->base, owner);
		return status;
	}
	status = femur_memory_create(device, kind, owner, size, &allocation);
	if (status)
		return status;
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
		status = femur_device_wait(femur_device_at(__builtin_ctzll(devices)));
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
	if (femur_ending()) {
		FEMUR_TELL_CHECKER(free, base, NULL);
		return FEMUR_OK;
	}

	struct femur_allocation *allocation = femur_map_find(base);

	if (allocation && allocation->base == base) {
		enum femur_status status = femur_memory_wait(allocation);

		if (status || (owner == FEMUR_OWNER_PROGRAM && allocation->owner == owner &&
			       femur_spare_keep(allocation)))
			return status;
	}
	return femur_memory_discard(base, owner);
}

enum femur_status femur_memory_reset(struct femur_device *device)
{
	femur_allocations list = { 0 };
	enum femur_status status =
		femur_map_list(device, FEMUR_OWNER_PROGRAM, &list) ? FEMUR_OK : FEMUR_NO_MEMORY;

	for (size_t i = 0; i < list.count && !status; i++)
		status = femur_memory_free(list.items[i]->base, FEMUR_OWNER_PROGRAM);
	free(list.items);
	femur_spares_trim(device);
	femur_pins_reset(device);
	for (int i = 0; i < femur_machine.device_count; i++)
		accounts[i].peers &= ~femur_device_mask(device);
	return status;
}

size_t femur_memory_used(const struct femur_device *device)
{
	return accounts[device->ordinal].used_bytes;
}

size_t femur_memory_available(const struct femur_device *device)
{
	femur_spares_trim(device);

	size_t used = femur_memory_used(device);
	uint64_t available;

	/* Only the driver knows what other processes use, and older ROCr cannot ask it. */
	if (femur_hsa.agent_get_info(device->agent, (int)FEMUR_HSA_AGENT_MEMORY_AVAIL,
				     &available) == HSA_STATUS_SUCCESS)
		return MIN(available, device->info.memory_bytes);
	return device->info.memory_bytes - MIN(used, device->info.memory_bytes);
}

/* The loader decides who reaches a variable, and the program who reaches a virtual mapping. */
static bool is_ours_to_map(const struct femur_allocation *allocation)
{
	return allocation->owner != FEMUR_OWNER_MODULE &&
	       allocation->owner != FEMUR_OWNER_VIRTUAL && allocation->owner != FEMUR_OWNER_IMPORT;
}

bool femur_memory_reach(struct femur_allocation *allocation, const struct femur_device *device)
{
	uint64_t mask = femur_device_mask(device);

	if (!(allocation->mapped & mask) &&
	    (!is_ours_to_map(allocation) ||
	     !femur_device_link(device, allocation->device).accessible ||
	     femur_memory_map_for(allocation, mask)))
		return false;
	if (!(allocation->users & mask))
		allocation->users |= mask;
	return true;
}

struct grant {
	const struct femur_device *device, *peer;
	enum femur_status status;
};

static void grant_access(struct femur_allocation *allocation, void *data)
{
	struct grant *grant = data;

	if (!grant->status && allocation->device == grant->peer && is_ours_to_map(allocation))
		grant->status = femur_memory_map_for(allocation, femur_device_mask(grant->device));
}

/* Disabling leaves existing mappings, as in AMD's runtime: a copy may be using them. */
enum femur_status femur_memory_set_peer_access(const struct femur_device *device,
					       const struct femur_device *peer, bool enabled)
{
	_Atomic uint64_t *peers = &accounts[peer->ordinal].peers;
	struct grant grant = { device, peer, FEMUR_OK };
	uint64_t mask = femur_device_mask(device);

	if (!enabled)
		return atomic_fetch_and(peers, ~mask) & mask ? FEMUR_OK : FEMUR_BAD_VALUE;
	if (atomic_fetch_or(peers, mask) & mask)
		return FEMUR_BAD_VALUE;
	femur_map_walk(grant_access, &grant);
	if (grant.status)
		*peers &= ~mask;
	return grant.status;
}
