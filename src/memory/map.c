#include "memory/map.h"

#include "tool/tool.h"
#include "util/ordered.h"

#define RECENT_BITS 6

static struct femur_spinlock lock;
static struct femur_ordered allocations;
static uint64_t last_serial, removals = 1;

/* What was found at a page. It is sure to exist while nothing has been removed. */
static struct recent {
	uintptr_t page;
	uint64_t removals;
	struct femur_allocation *allocation;
} recent[1 << RECENT_BITS];

static void remove_locked(const void *base)
{
	femur_ordered_remove(&allocations, (uintptr_t)base);
	removals++;
}

static struct femur_allocation *find_locked(const void *start, size_t size)
{
	struct femur_allocation *found =
		femur_ordered_at_most(&allocations, (uintptr_t)start + size - 1).value;

	return found && (uintptr_t)found->base + found->size > (uintptr_t)start ? found : NULL;
}

struct femur_allocation *femur_map_overlap(const void *start, size_t size)
{
	femur_spin_lock(&lock);

	struct femur_allocation *allocation = find_locked(start, size);

	femur_spin_unlock(&lock);
	return allocation;
}

static inline struct femur_allocation *recall(const void *pointer)
{
	const uintptr_t page = (uintptr_t)pointer / FEMUR_PAGE_BYTES;
	struct recent *entry = &recent[page * UINT64_C(0x9e3779b97f4a7c15) >> (64 - RECENT_BITS)];
	struct femur_allocation *allocation = entry->allocation;

	if (entry->page == page && entry->removals == removals &&
	    (uintptr_t)pointer - (uintptr_t)allocation->base < allocation->size)
		return allocation;
	allocation = find_locked(pointer, 1);
	if (allocation)
		*entry = (struct recent){ page, removals, allocation };
	return allocation;
}

struct femur_allocation *femur_map_find_even_cached(const void *pointer)
{
	femur_spin_lock(&lock);

	struct femur_allocation *allocation = recall(pointer);

	femur_spin_unlock(&lock);
	return allocation;
}

struct femur_allocation *femur_map_find(const void *pointer)
{
	femur_spin_lock(&lock);

	struct femur_allocation *allocation = recall(pointer);

	if (allocation && allocation->cached)
		allocation = NULL;
	femur_spin_unlock(&lock);
	return allocation;
}

bool femur_map_continues(const struct femur_allocation *allocation, size_t bytes)
{
	femur_spin_lock(&lock);
	while (bytes && allocation->owner == FEMUR_OWNER_VIRTUAL) {
		const struct femur_allocation *next =
			find_locked(allocation->base + allocation->size, 1);

		if (!next || next->owner != FEMUR_OWNER_VIRTUAL)
			break;
		bytes -= MIN(bytes, next->size);
		allocation = next;
	}
	femur_spin_unlock(&lock);
	return !bytes;
}

uint64_t femur_map_new_serial(void)
{
	femur_spin_lock(&lock);

	uint64_t serial = ++last_serial;

	femur_spin_unlock(&lock);
	return serial;
}

enum femur_status femur_map_insert(struct femur_allocation *allocation)
{
	enum femur_status status = FEMUR_OK;

	femur_spin_lock(&lock);
	allocation->serial = ++last_serial;
	if (find_locked(allocation->base, allocation->size))
		status = FEMUR_BAD_VALUE;
	else if (!femur_ordered_set(&allocations, (uintptr_t)allocation->base, allocation))
		status = FEMUR_NO_MEMORY;
	femur_spin_unlock(&lock);
	return status;
}

struct femur_allocation *femur_map_remove(const void *base, enum femur_memory_owner owner)
{
	femur_spin_lock(&lock);

	struct femur_allocation *allocation = find_locked(base, 1);

	if (allocation && allocation->base == base && allocation->owner == owner &&
	    !allocation->cached)
		remove_locked(base);
	else
		allocation = NULL;
	femur_spin_unlock(&lock);
	if (allocation)
		FEMUR_NOTIFY(memory_free, base, NULL);
	return allocation;
}

void femur_map_restore(struct femur_allocation *cached, size_t size)
{
	femur_spin_lock(&lock);
	cached->size = size;
	cached->serial = ++last_serial;
	atomic_store_explicit(&cached->cached, false, memory_order_relaxed);
	femur_spin_unlock(&lock);
}

void femur_map_remove_cached(const struct femur_allocation *cached)
{
	femur_spin_lock(&lock);
	remove_locked(cached->base);
	femur_spin_unlock(&lock);
}

void femur_map_walk(void (*visit)(struct femur_allocation *allocation, void *data), void *data)
{
	struct femur_pair pair = { 0 };

	femur_spin_lock(&lock);
	while ((pair = femur_ordered_above(&allocations, pair.key)).key) {
		if (!((const struct femur_allocation *)pair.value)->cached)
			visit(pair.value, data);
	}
	femur_spin_unlock(&lock);
}

bool femur_map_list(const struct femur_device *device, enum femur_memory_owner owner,
		    femur_allocations *list)
{
	struct femur_pair pair = { 0 };
	bool complete = true;

	femur_spin_lock(&lock);
	while (complete && (pair = femur_ordered_above(&allocations, pair.key)).key) {
		struct femur_allocation *each = pair.value;

		if (each->device == device && each->owner == owner && !each->cached)
			complete = FEMUR_PUSH(*list, each);
	}
	femur_spin_unlock(&lock);
	return complete;
}
