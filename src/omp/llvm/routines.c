/* Counting devices, allocation, and the routines that concern the mapping table. */
#include "omp/llvm/routines.h"

#include <stdlib.h>

#include "memory/memory.h"
#include "memory/pin.h"
#include "omp/llvm/mapping.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"
#include "omp/properties.h"
#include "runtime/memory.h"
#include "tool/tool.h"

#define ALIAS(name, target) __typeof__(target) name __attribute__((alias(#target)))

int omp_get_num_devices(void)
{
	return offload_device_count();
}

ALIAS(__tgt_get_num_devices, omp_get_num_devices);
ALIAS(omp_get_initial_device, omp_get_num_devices);

static void *allocate(size_t size, int number, enum femur_memory_kind kind, const void *caller)
{
	struct offload_device *device = offload_device_at(number);
	struct femur_allocation *allocation;
	struct offload_activity activity;

	if (size && offload_is_host(number))
		return malloc(size);
	if (!size || !device)
		return NULL;
	ACTIVITY_BEGIN(activity, ACTIVITY_ALLOCATE, device, .bytes = size, .caller = caller);

	void *base = femur_allocate(device->gpu, kind, size, &allocation) ? NULL : allocation->base;

	activity.to = base;
	ACTIVITY_END(activity);
	return base;
}

void *omp_target_alloc(size_t size, int device)
{
	return allocate(size, device, FEMUR_MEMORY_DEVICE, CALLER);
}

void *llvm_omp_target_alloc_host(size_t size, int device)
{
	return allocate(size, device, FEMUR_MEMORY_HOST, CALLER);
}

/*
 * This does not wait for the device, because OpenMP requires that the memory is no longer in use.
 */
void omp_target_free(void *pointer, int number)
{
	struct offload_activity activity;

	if (offload_is_host(number))
		return free(pointer);
	if (!pointer)
		return;
	ACTIVITY_BEGIN(activity, ACTIVITY_DELETE, offload_device_at(number), .from = pointer,
		       .caller = CALLER);
	if (femur_shutting_down())
		FEMUR_NOTIFY(memory_free, pointer, NULL);
	else if (femur_memory_discard(pointer, FEMUR_OWNER_PROGRAM))
		femur_warn("omp_target_free: %p is not the start of an allocation", pointer);
	ACTIVITY_END(activity);
}

ALIAS(llvm_omp_target_alloc_device, omp_target_alloc);
ALIAS(llvm_omp_target_alloc_shared, llvm_omp_target_alloc_host);
ALIAS(llvm_omp_target_free_device, omp_target_free);
ALIAS(llvm_omp_target_free_host, omp_target_free);
ALIAS(llvm_omp_target_free_shared, omp_target_free);

void *llvm_omp_target_lock_mem(void *pointer, size_t size, int number)
{
	const struct offload_device *device = offload_device_at(number);

	if (!device || !pointer || !size ||
	    femur_memory_pin(device->gpu, pointer, size, FEMUR_MEMORY_HOST, 0))
		return NULL;
	return (char *)pointer + femur_map_find(pointer)->gpu_shift;
}

void llvm_omp_target_unlock_mem(void *pointer, int device)
{
	if (offload_device_at(device) && !femur_shutting_down())
		femur_memory_unpin(pointer, false);
}

/* Returns the device, with the variables of every binary in its mapping table, or NULL. */
static struct offload_device *loaded_device(int number)
{
	struct offload_device *device = offload_device_at(number);

	if (device && unlikely(device->binaries_seen != offload_binaries_registered)) {
		struct offload_context context = offload_context_begin(device, NULL);

		offload_context_end(&context);
	}
	return device;
}

void *omp_get_mapped_ptr(const void *pointer, int number)
{
	struct offload_device *device = loaded_device(number);

	if (!device)
		return offload_is_host(number) ? (void *)pointer : NULL;
	return pointer ? offload_translate(device, pointer, 1) : NULL;
}

void *__tgt_get_mapped_ptr(int64_t number, const void *pointer)
{
	return omp_get_mapped_ptr(pointer,
				  number == DEFAULT_DEVICE ? offload_default_device() : number)
		       ?: (void *)pointer;
}

int omp_target_is_present(const void *pointer, int number)
{
	struct offload_device *device = loaded_device(number);

	if (!device)
		return pointer && offload_is_host(number);
	femur_mutex_lock(&device->table.lock);

	bool present = femur_ordered_covers(&device->table.mappings, (uintptr_t)pointer);

	femur_mutex_unlock(&device->table.lock);
	return present;
}

int omp_target_is_accessible(const void *pointer, size_t size, int number)
{
	const struct offload_device *device = offload_device_at(number);

	return device ? offload_can_access(device->gpu, pointer, size) : offload_is_host(number);
}

int omp_target_associate_ptr(const void *host, const void *storage, size_t size, size_t offset,
			     int number)
{
	struct offload_device *device = loaded_device(number);
	const struct mapping wanted = { .begin = (uintptr_t)host,
					.end = (uintptr_t)host + size,
					.base = (uintptr_t)host,
					.device = (char *)storage + offset,
					.references = PERMANENT,
					.associated = true };
	struct offload_activity activity;

	if (!device || !host || !storage || !size)
		return OMP_FAILURE;
	ACTIVITY_BEGIN(activity, ACTIVITY_ASSOCIATE, device, .from = host, .to = storage,
		       .bytes = size, .caller = CALLER);
	femur_mutex_lock(&device->table.lock);

	const struct mapping *mapping = offload_table_find(&device->table, wanted.begin, size);

	if (!mapping)
		mapping = offload_table_add(&device->table, wanted);

	bool as_wanted = mapping && mapping->begin == wanted.begin && mapping->end == wanted.end &&
			 mapping->device == wanted.device;

	femur_mutex_unlock(&device->table.lock);
	ACTIVITY_END(activity);
	return as_wanted ? OMP_SUCCESS : femur_fail(OMP_FAILURE, "%p is mapped otherwise", host);
}

int omp_target_disassociate_ptr(const void *host, int number)
{
	struct offload_device *device = offload_device_at(number);
	struct offload_activity activity;
	struct mapping *mapping;

	if (!device)
		return OMP_FAILURE;
	ACTIVITY_BEGIN(activity, ACTIVITY_DISASSOCIATE, device, .from = host, .caller = CALLER);
	femur_mutex_lock(&device->table.lock);
	while ((mapping = offload_table_find(&device->table, (uintptr_t)host, 1)) && mapping->busy)
		pthread_cond_wait(&device->table.not_busy, &device->table.lock.mutex);

	bool found = mapping && mapping->associated && mapping->begin == (uintptr_t)host;

	if (found)
		offload_table_remove(&device->table, mapping);
	femur_mutex_unlock(&device->table.lock);
	ACTIVITY_END(activity);
	return found ? OMP_SUCCESS : femur_fail(OMP_FAILURE, "%p has no association", host);
}

void __tgt_set_info_flag(uint32_t flags)
{
	offload_device_count();
	offload_info_flags = flags;
}

void ompx_dump_mapping_tables(void)
{
	struct offload_device *device;

	for (int number = 0; (device = offload_device_at(number)); number++) {
		femur_mutex_lock(&device->table.lock);
		offload_table_print(&device->table, number);
		femur_mutex_unlock(&device->table.lock);
	}
}
