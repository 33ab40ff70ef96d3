#include "memory/cache.h"

#include <string.h>

#include "device/machine.h"
#include "memory/block.h"
#include "memory/state.h"
#include "tool/tool.h"

#define MAX_CACHED_BYTES MIB(1)

static size_t pages(size_t size)
{
	return DIVIDE_UP(size, FEMUR_PAGE_BYTES);
}

static struct femur_allocation *take_at(struct femur_allocation_cache *cache, unsigned index)
{
	struct femur_allocation *cached = cache->items[index];

	for (cache->count--; index < cache->count; index++)
		cache->items[index] = cache->items[index + 1];
	return cached;
}

static void discard(struct femur_allocation *cached)
{
	femur_map_remove_cached(cached);
	femur_memory_destroy(cached);
}

bool femur_cache_keep(struct femur_allocation *allocation)
{
	const enum femur_memory_kind kind = allocation->kind;
	struct femur_allocation_cache *cache = &allocation->device->memory->cache;
	struct femur_allocation *oldest = NULL;

	if (allocation->size > MAX_CACHED_BYTES || allocation->exported || allocation->whole ||
	    allocation->host || femur_settings.safe || femur_tools.need_separate_allocations ||
	    (kind != FEMUR_MEMORY_DEVICE && kind != FEMUR_MEMORY_HOST))
		return false;
	FEMUR_NOTIFY(memory_free, allocation->base, NULL);
	femur_spin_lock(&cache->lock);

	/* Another thread may have freed it too. */
	const bool kept = !allocation->cached;

	if (kept) {
		atomic_store_explicit(&allocation->cached, true, memory_order_relaxed);
		if (cache->count == FEMUR_CACHED_ALLOCATIONS)
			oldest = take_at(cache, 0);
		cache->items[cache->count++] = allocation;
	}
	femur_spin_unlock(&cache->lock);
	if (oldest)
		discard(oldest);
	return kept;
}

struct femur_allocation *femur_cache_take(struct femur_device *device, enum femur_memory_kind kind,
					  size_t size)
{
	struct femur_allocation_cache *cache = &device->memory->cache;
	struct femur_allocation *cached = NULL;

	if (size > MAX_CACHED_BYTES)
		return NULL;
	femur_spin_lock(&cache->lock);
	for (unsigned i = cache->count; i-- && !cached;) {
		if (cache->items[i]->kind == kind && pages(cache->items[i]->size) == pages(size))
			cached = take_at(cache, i);
	}
	femur_spin_unlock(&cache->lock);
	if (!cached)
		return NULL;
	/* Pinned pages come from the kernel as zeros, and programs have come to rely on that. */
	if (kind == FEMUR_MEMORY_HOST)
		memset(cached->base, 0, size);
	atomic_store_explicit(&cached->users, 0, memory_order_relaxed);
	atomic_store_explicit(&cached->synchronous, false, memory_order_relaxed);
	femur_map_restore(cached, size);
	return cached;
}

bool femur_cache_trim(const struct femur_device *device)
{
	struct femur_allocation_cache *cache = &device->memory->cache;

	femur_spin_lock(&cache->lock);

	const unsigned count = cache->count;
	struct femur_allocation *items[FEMUR_CACHED_ALLOCATIONS];

	memcpy(items, cache->items, sizeof(items));
	cache->count = 0;
	femur_spin_unlock(&cache->lock);
	for (unsigned i = 0; i < count; i++)
		discard(items[i]);
	return count;
}
