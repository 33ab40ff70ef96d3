/*
 * The map has a shard for each device, so threads that use different GPUs take no lock in common.
 * A thread holds one shard's lock at a time.
 */
#include "memory/map.h"

#include "device/machine.h"
#include "tool/tool.h"
#include "util/ordered.h"

#define RECENT_BITS 6
#define HINT_BITS 12
#define BYTES_PER_HINT MIB(2)

static struct shard {
	_Alignas(64) struct femur_spinlock lock;
	struct femur_ordered allocations;
	uint64_t serials, removals;
	/* What was found at a page. It is sure to exist while nothing has been removed. */
	struct recent {
		uintptr_t page;
		uint64_t removals;
		struct femur_allocation *allocation;
	} recent[1 << RECENT_BITS];
} shards[FEMUR_MAX_DEVICES];

/* For a hash of an address, the shard to search first. */
static _Atomic uint8_t hints[1 << HINT_BITS];

static inline unsigned hash(uintptr_t number, unsigned bits)
{
	return number * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

static struct shard *lock_shard(unsigned index)
{
	femur_spin_lock(&shards[index].lock);
	return &shards[index];
}

static struct shard *lock_shard_of(const struct femur_device *device)
{
	return lock_shard(device ? device->ordinal : 0);
}

static void unlock(struct shard *shard)
{
	femur_spin_unlock(&shard->lock);
}

static void remove_locked(struct shard *shard, const void *base)
{
	femur_ordered_remove(&shard->allocations, (uintptr_t)base);
	shard->removals++;
}

static struct femur_allocation *find_locked(const struct shard *shard, const void *start,
					    size_t size)
{
	struct femur_allocation *found =
		femur_ordered_at_most(&shard->allocations, (uintptr_t)start + size - 1).value;

	return found && (uintptr_t)found->base + found->size > (uintptr_t)start ? found : NULL;
}

struct femur_allocation *femur_map_overlap(const void *start, size_t size)
{
	struct femur_allocation *last = NULL;
	const char *last_base = NULL;

	for (int i = 0; i < femur_machine.device_count; i++) {
		struct shard *shard = lock_shard(i);
		struct femur_allocation *found = find_locked(shard, start, size);

		if (found && found->base > last_base)
			last = found, last_base = found->base;
		unlock(shard);
	}
	return last;
}

static inline struct femur_allocation *recall(struct shard *shard, const void *pointer)
{
	const uintptr_t page = (uintptr_t)pointer / FEMUR_PAGE_BYTES;
	struct recent *entry = &shard->recent[hash(page, RECENT_BITS)];
	struct femur_allocation *allocation = entry->allocation;

	if (allocation && entry->page == page && entry->removals == shard->removals &&
	    (uintptr_t)pointer - (uintptr_t)allocation->base < allocation->size)
		return allocation;
	allocation = find_locked(shard, pointer, 1);
	if (allocation)
		*entry = (struct recent){ page, shard->removals, allocation };
	return allocation;
}

/* If an allocation holds the pointer, this returns it with its shard locked. */
static inline struct femur_allocation *find_and_lock(const void *pointer, struct shard **out_shard)
{
	_Atomic uint8_t *hint = &hints[hash((uintptr_t)pointer / BYTES_PER_HINT, HINT_BITS)];
	const int count = femur_machine.device_count;
	int index = atomic_load_explicit(hint, memory_order_relaxed);

	for (int misses = 0; misses < count; misses++) {
		struct femur_allocation *found = recall(*out_shard = lock_shard(index), pointer);

		if (found) {
			if (misses)
				atomic_store_explicit(hint, index, memory_order_relaxed);
			return found;
		}
		unlock(*out_shard);
		index = index + 1 < count ? index + 1 : 0;
	}
	return NULL;
}

struct femur_allocation *femur_map_find_even_cached(const void *pointer)
{
	struct shard *shard;
	struct femur_allocation *allocation = find_and_lock(pointer, &shard);

	if (allocation)
		unlock(shard);
	return allocation;
}

struct femur_allocation *femur_map_find(const void *pointer)
{
	struct shard *shard;
	struct femur_allocation *allocation = find_and_lock(pointer, &shard);

	if (!allocation)
		return NULL;
	if (allocation->cached)
		allocation = NULL;
	unlock(shard);
	return allocation;
}

bool femur_map_continues(const struct femur_allocation *allocation, size_t bytes)
{
	const char *next = allocation->base + allocation->size, *const start = next;
	bool is_virtual = allocation->owner == FEMUR_OWNER_VIRTUAL;
	struct shard *shard;

	while (is_virtual && (size_t)(next - start) < bytes) {
		if (!(allocation = find_and_lock(next, &shard)))
			return false;
		is_virtual = allocation->owner == FEMUR_OWNER_VIRTUAL;
		next = allocation->base + allocation->size;
		unlock(shard);
	}
	return is_virtual || !bytes;
}

/* The shards' serials interleave. */
static uint64_t new_serial_locked(struct shard *shard)
{
	return shard->serials++ * femur_machine.device_count + (shard - shards) + 1;
}

uint64_t femur_map_new_serial(const struct femur_device *device)
{
	struct shard *shard = lock_shard_of(device);
	const uint64_t serial = new_serial_locked(shard);

	unlock(shard);
	return serial;
}

enum femur_status femur_map_insert(struct femur_allocation *allocation)
{
	enum femur_status status = FEMUR_OK;

	/* No other device has anything in a block that we cut allocations from. */
	if (!allocation->whole && femur_map_overlap(allocation->base, allocation->size))
		return FEMUR_BAD_VALUE;

	struct shard *shard = lock_shard_of(allocation->device);

	allocation->serial = new_serial_locked(shard);
	if (find_locked(shard, allocation->base, allocation->size))
		status = FEMUR_BAD_VALUE;
	else if (!femur_ordered_set(&shard->allocations, (uintptr_t)allocation->base, allocation))
		status = FEMUR_NO_MEMORY;
	unlock(shard);
	return status;
}

struct femur_allocation *femur_map_remove(const void *base, enum femur_memory_owner owner)
{
	struct shard *shard;
	struct femur_allocation *allocation = find_and_lock(base, &shard);

	if (!allocation)
		return NULL;
	if (allocation->base == base && allocation->owner == owner && !allocation->cached)
		remove_locked(shard, base);
	else
		allocation = NULL;
	unlock(shard);
	if (allocation)
		FEMUR_NOTIFY(memory_free, base, NULL);
	return allocation;
}

void femur_map_restore(struct femur_allocation *cached, size_t size)
{
	struct shard *shard = lock_shard_of(cached->device);

	cached->size = size;
	cached->serial = new_serial_locked(shard);
	atomic_store_explicit(&cached->cached, false, memory_order_relaxed);
	unlock(shard);
}

void femur_map_remove_cached(const struct femur_allocation *cached)
{
	struct shard *shard = lock_shard_of(cached->device);

	remove_locked(shard, cached->base);
	unlock(shard);
}

void femur_map_walk(void (*visit)(struct femur_allocation *allocation, void *data), void *data)
{
	for (int i = 0; i < femur_machine.device_count; i++) {
		struct shard *shard = lock_shard(i);
		struct femur_pair pair = { 0 };

		while ((pair = femur_ordered_above(&shard->allocations, pair.key)).key) {
			if (!((const struct femur_allocation *)pair.value)->cached)
				visit(pair.value, data);
		}
		unlock(shard);
	}
}

bool femur_map_list(const struct femur_device *device, enum femur_memory_owner owner,
		    femur_allocations *list)
{
	struct shard *shard = lock_shard_of(device);
	struct femur_pair pair = { 0 };
	bool complete = true;

	while (complete && (pair = femur_ordered_above(&shard->allocations, pair.key)).key) {
		struct femur_allocation *each = pair.value;

		if (each->device == device && each->owner == owner && !each->cached)
			complete = FEMUR_PUSH(*list, each);
	}
	unlock(shard);
	return complete;
}
