#include "memory/map.h"

#include "util/ordered.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;
static struct femur_ordered allocations;

static struct femur_allocation *find_locked(const void *start, size_t size)
{
	struct femur_allocation *found =
		femur_ordered_at_most(&allocations, (uintptr_t)start + size - 1).value;

	return found && (uintptr_t)found->base + found->size > (uintptr_t)start ? found : NULL;
}

struct femur_allocation *femur_map_overlap(const void *start, size_t size)
{
	pthread_rwlock_rdlock(&lock);

	struct femur_allocation *allocation = find_locked(start, size);

	pthread_rwlock_unlock(&lock);
	return allocation;
}

struct femur_allocation *femur_map_find(const void *pointer)
{
	return femur_map_overlap(pointer, 1);
}

bool femur_map_continues(const struct femur_allocation *allocation, size_t bytes)
{
	pthread_rwlock_rdlock(&lock);
	while (bytes && allocation->owner == FEMUR_OWNER_VIRTUAL) {
		const struct femur_allocation *next =
			find_locked(allocation->base + allocation->size, 1);

		if (!next || next->owner != FEMUR_OWNER_VIRTUAL)
			break;
		bytes -= MIN(bytes, next->size);
		allocation = next;
	}
	pthread_rwlock_unlock(&lock);
	return !bytes;
}

uint64_t femur_map_new_serial(void)
{
	static _Atomic uint64_t count;

	return ++count;
}

enum femur_status femur_map_insert(struct femur_allocation *allocation)
{
	enum femur_status status = FEMUR_OK;

	allocation->serial = femur_map_new_serial();
	pthread_rwlock_wrlock(&lock);
	if (find_locked(allocation->base, allocation->size))
		status = FEMUR_BAD_VALUE;
	else if (!femur_ordered_set(&allocations, (uintptr_t)allocation->base, allocation))
		status = FEMUR_NO_MEMORY;
	pthread_rwlock_unlock(&lock);
	return status;
}

struct femur_allocation *femur_map_remove(const void *base, enum femur_memory_owner owner)
{
	pthread_rwlock_wrlock(&lock);

	struct femur_allocation *allocation = find_locked(base, 1);

	if (allocation && allocation->base == base && allocation->owner == owner)
		femur_ordered_remove(&allocations, (uintptr_t)base);
	else
		allocation = NULL;
	pthread_rwlock_unlock(&lock);
	return allocation;
}

void femur_map_walk(void (*visit)(struct femur_allocation *allocation, void *data), void *data)
{
	struct femur_pair pair = { 0 };

	pthread_rwlock_rdlock(&lock);
	while ((pair = femur_ordered_above(&allocations, pair.key)).key)
		visit(pair.value, data);
	pthread_rwlock_unlock(&lock);
}
