#include "memory/virtual.h"

#include <stdlib.h>

#include "device/machine.h"
#include "memory/managed.h"
#include "memory/memory.h"
#include "memory/state.h"
#include "tool/tool.h"

struct mapping {
	struct femur_allocation allocation;
	struct femur_physical *physical;
	uint8_t permissions[1 + FEMUR_MAX_DEVICES]; /* By place, from FEMUR_LOCATION_HOST on. */
};

FEMUR_DEFINE_HANDLES(femur_physicals, struct femur_physical);

/* Guards counts and mappings. Nobody waits for a GPU while holding it. */
static struct femur_mutex lock = FEMUR_LOCK(ADDRESS_RANGES);

/* The function is the youngest of those that we need. */
bool femur_virtual_supported(void)
{
	bool supported = false;

	if (femur_hsa.amd_vmem_address_reserve_align && femur_settings.virtual_memory)
		femur_hsa.system_get_info((int)FEMUR_HSA_SYSTEM_VIRTUAL_MEMORY, &supported);
	return supported;
}

size_t femur_virtual_best_granule(const struct femur_device *device)
{
	size_t granule = FEMUR_PAGE_BYTES;

	femur_hsa.amd_memory_pool_get_info(device->pools.coarse,
					   (int)FEMUR_HSA_POOL_RECOMMENDED_GRANULE, &granule);
	return granule;
}

enum femur_status femur_virtual_reserve(void *hint, size_t size, size_t alignment, void **out_start)
{
	alignment = MAX(alignment, FEMUR_PAGE_BYTES);
	if (size > PTRDIFF_MAX / 2 || alignment > PTRDIFF_MAX / 2)
		return FEMUR_NO_MEMORY;
	return FEMUR_HSA(amd_vmem_address_reserve_align, out_start, size,
			 (uintptr_t)hint % alignment ? 0 : (uintptr_t)hint, alignment, 0);
}

/* ROCr refuses anything but a whole reservation without mappings. */
enum femur_status femur_virtual_unreserve(void *start, size_t size)
{
	return !femur_shutting_down() && FEMUR_HSA(amd_vmem_address_free, start, size)
		       ? FEMUR_BAD_VALUE
		       : FEMUR_OK;
}

enum femur_status femur_pages_obtain(const struct femur_device *device, enum femur_memory_kind kind,
				     size_t size, struct femur_hsa_physical *out_pages)
{
	const hsa_amd_memory_pool_t pool = femur_memory_pool(device, kind);

	if (!pool.handle || size > PTRDIFF_MAX || !femur_memory_within_limit(device, size))
		return FEMUR_NO_MEMORY;

	const enum femur_status status = FEMUR_HSA(amd_vmem_handle_create, pool, size,
						   FEMUR_HSA_PHYSICAL_PINNED, 0, out_pages);

	if (!status)
		device->memory->used_bytes += size;
	return status;
}

/* Imported memory has the size SIZE_MAX, and was not counted. */
void femur_pages_release(const struct femur_device *device, struct femur_hsa_physical pages,
			 size_t size)
{
	if (size != SIZE_MAX)
		device->memory->used_bytes -= size;
	if (!femur_shutting_down())
		femur_hsa.amd_vmem_handle_release(pages);
}

/* Takes over the model's memory. */
static enum femur_status publish(struct femur_physical model, struct femur_physical **out_physical)
{
	struct femur_physical *physical = femur_handles_allocate(&femur_physicals);

	if (!physical) {
		femur_pages_release(model.device, model.hsa, model.size);
		return FEMUR_NO_MEMORY;
	}
	*physical = model;
	physical->references = 1;
	femur_handle_publish(&physical->handle);
	*out_physical = physical;
	return FEMUR_OK;
}

enum femur_status femur_physical_create(struct femur_device *device, enum femur_memory_kind kind,
					size_t size, unsigned flags,
					struct femur_physical **out_physical)
{
	struct femur_physical model = {
		.device = device, .kind = kind, .flags = flags, .size = size
	};

	femur_memory_trim(device);
	return femur_pages_obtain(device, kind, size, &model.hsa) ?: publish(model, out_physical);
}

enum femur_status femur_physical_import(struct femur_device *device, int descriptor, unsigned flags,
					struct femur_physical **out_physical)
{
	struct femur_physical model = { .device = device, .flags = flags, .size = SIZE_MAX };

	/* ROCr does not guard its table of handles here, nor in exporting. */
	femur_mutex_lock(&lock);

	enum femur_status status =
		FEMUR_HSA(amd_vmem_import_shareable_handle, descriptor, &model.hsa);

	femur_mutex_unlock(&lock);
	return status ? FEMUR_BAD_VALUE : publish(model, out_physical);
}

enum femur_status femur_physical_export(const struct femur_physical *physical, int *out_descriptor)
{
	femur_mutex_lock(&lock);

	enum femur_status status =
		FEMUR_HSA(amd_vmem_export_shareable_handle, out_descriptor, physical->hsa, 0);

	femur_mutex_unlock(&lock);
	return status;
}

static struct mapping *find(const void *pointer)
{
	struct femur_allocation *allocation = femur_map_find(pointer);

	if (allocation && allocation->owner == FEMUR_OWNER_VIRTUAL)
		return (struct mapping *)allocation;
	return femur_fail(NULL, "nothing is mapped at %p", pointer);
}

struct femur_physical *femur_virtual_physical(const struct femur_allocation *mapping)
{
	return ((const struct mapping *)mapping)->physical;
}

enum femur_status femur_physical_retain(const void *pointer, struct femur_physical **out_physical)
{
	femur_mutex_lock(&lock);

	const struct mapping *mapping = find(pointer);

	if (mapping) {
		mapping->physical->references++;
		*out_physical = mapping->physical;
	}
	femur_mutex_unlock(&lock);
	return mapping ? FEMUR_OK : FEMUR_BAD_VALUE;
}

static void free_if_unused(struct femur_physical *physical)
{
	if (physical->references || physical->mappings)
		return;
	femur_handle_revoke(&physical->handle);
	femur_pages_release(physical->device, physical->hsa, physical->size);
	femur_handles_free(&femur_physicals, physical);
}

enum femur_status femur_physical_release(struct femur_physical *physical)
{
	femur_mutex_lock(&lock);

	bool held = physical->references;

	if (held) {
		physical->references--;
		free_if_unused(physical);
	}
	femur_mutex_unlock(&lock);
	return held ? FEMUR_OK : femur_fail(FEMUR_BAD_VALUE, "the handle was released already");
}

static enum femur_status map_locked(struct mapping *mapping)
{
	struct femur_allocation *allocation = &mapping->allocation;
	struct femur_physical *physical = mapping->physical;

	/* ROCr checks that the range is reserved, and free. */
	if (!physical->references || allocation->size > physical->size ||
	    FEMUR_HSA(amd_vmem_map, allocation->base, allocation->size, 0, physical->hsa, 0))
		return femur_fail(FEMUR_BAD_VALUE, "cannot map %zu bytes at %p", allocation->size,
				  (void *)allocation->base);

	enum femur_status status = femur_map_insert(allocation);

	if (status)
		femur_hsa.amd_vmem_unmap(allocation->base, allocation->size);
	else
		physical->mappings++;
	return status;
}

enum femur_status femur_virtual_map(void *start, size_t size, struct femur_physical *physical)
{
	struct mapping *mapping = malloc(sizeof(*mapping));

	if (!mapping)
		return FEMUR_NO_MEMORY;
	*mapping = (struct mapping){ .allocation = { .base = start,
						     .size = size,
						     .device = physical->device,
						     .kind = physical->kind,
						     .owner = FEMUR_OWNER_VIRTUAL },
				     .physical = physical };
	femur_mutex_lock(&lock);

	enum femur_status status = map_locked(mapping);

	femur_mutex_unlock(&lock);
	if (status)
		free(mapping);
	else
		FEMUR_NOTIFY(memory_map, start, size, FEMUR_TOOL_VIRTUAL_MEMORY);
	return status;
}

/* Takes the lock if the range is made of whole mappings, and gives the devices that reach any. */
static enum femur_status lock_range(const char *start, size_t size, uint64_t *out_devices)
{
	femur_mutex_lock(&lock);
	*out_devices = 0;
	for (size_t done = 0; done < size;) {
		const struct mapping *mapping = find(start + done);

		if (!mapping || mapping->allocation.base != start + done ||
		    mapping->allocation.size > size - done) {
			femur_mutex_unlock(&lock);
			return femur_fail(FEMUR_BAD_VALUE, "%zu bytes at %p are not whole mappings",
					  size, (const void *)start);
		}
		*out_devices |= mapping->allocation.mapped;
		done += mapping->allocation.size;
	}
	return FEMUR_OK;
}

static enum femur_status unmap(struct mapping *mapping)
{
	const struct femur_allocation *allocation = &mapping->allocation;
	enum femur_status status = FEMUR_HSA(amd_vmem_unmap, allocation->base, allocation->size);

	if (status)
		return status;
	femur_map_remove(allocation->base, FEMUR_OWNER_VIRTUAL);
	mapping->physical->mappings--;
	free_if_unused(mapping->physical);
	free(mapping);
	return FEMUR_OK;
}

/* Between lock_range and this, waits for the devices without the lock. */
static enum femur_status relock_when_idle(const char *start, size_t size, uint64_t devices)
{
	femur_mutex_unlock(&lock);

	enum femur_status status = femur_devices_wait(devices);

	return status ? status : lock_range(start, size, &devices);
}

enum femur_status femur_virtual_unmap(void *start, size_t size)
{
	uint64_t devices;

	if (femur_shutting_down())
		return FEMUR_OK;

	enum femur_status status = lock_range(start, size, &devices);

	if (!status)
		status = relock_when_idle(start, size, devices);
	if (status)
		return status;
	for (size_t done = 0; done < size && !status;) {
		struct mapping *mapping = find((char *)start + done);

		done += mapping->allocation.size;
		status = unmap(mapping);
	}
	femur_mutex_unlock(&lock);
	return status;
}

static enum femur_status set_access(struct mapping *mapping, int place,
				    hsa_access_permission_t permission)
{
	struct femur_allocation *allocation = &mapping->allocation;
	const struct femur_hsa_access access = { permission, femur_agent_at(place) };
	uint8_t *now = &mapping->permissions[place - FEMUR_LOCATION_HOST];
	uint64_t mask =
		place == FEMUR_LOCATION_HOST ? 0 : femur_device_mask(femur_device_at(place));

	if (*now == permission)
		return FEMUR_OK;
	if (FEMUR_HSA(amd_vmem_set_access, allocation->base, allocation->size, &access, 1))
		return FEMUR_BAD_VALUE;
	*now = permission;
	allocation->mapped = permission ? allocation->mapped | mask : allocation->mapped & ~mask;
	return FEMUR_OK;
}

/* ROCr changes a device's permission by unmapping and mapping, which its kernels must not see. */
static bool must_wait(const char *start, size_t size, int place, hsa_access_permission_t permission)
{
	for (size_t done = 0; done < size && place != FEMUR_LOCATION_HOST;) {
		const struct mapping *mapping = find(start + done);
		uint8_t now = mapping->permissions[place - FEMUR_LOCATION_HOST];

		if (now && now != permission)
			return true;
		done += mapping->allocation.size;
	}
	return false;
}

enum femur_status femur_virtual_set_access(void *start, size_t size, int place,
					   hsa_access_permission_t permission)
{
	uint64_t devices;
	enum femur_status status = lock_range(start, size, &devices);

	if (!status && must_wait(start, size, place, permission))
		status = relock_when_idle(start, size, femur_device_mask(femur_device_at(place)));
	if (status)
		return status;
	for (size_t done = 0; done < size && !status;) {
		struct mapping *mapping = find((char *)start + done);

		done += mapping->allocation.size;
		status = set_access(mapping, place, permission);
	}
	femur_mutex_unlock(&lock);
	return status;
}

enum femur_status femur_virtual_access(const void *pointer, int place,
				       hsa_access_permission_t *out_permission)
{
	femur_mutex_lock(&lock);

	const struct mapping *mapping = find(pointer);

	if (mapping)
		*out_permission = mapping->permissions[place - FEMUR_LOCATION_HOST];
	femur_mutex_unlock(&lock);
	return mapping ? FEMUR_OK : FEMUR_BAD_VALUE;
}
