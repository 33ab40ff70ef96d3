#include "mempool/pool.h"

#include <stdlib.h>

#include "memory/heap.h"
#include "memory/memory.h"
#include "mempool/state.h"
#include "queue/wait.h"

struct femur_pool_state {
	struct femur_heap heap;
	uint64_t settings[FEMUR_POOL_THRESHOLD + 1];
	bool destroyed, trim_due;
	LIST_ENTRY(femur_pool_state) link, trim_link;
};

FEMUR_DEFINE_HANDLES(femur_stream_pools, struct femur_pool);
_Atomic uint64_t femur_pools_to_trim;

static struct femur_mempool_state *lock_pools(const struct femur_device *device)
{
	struct femur_mempool_state *pools = device->mempool;

	femur_mutex_lock(&pools->lock);
	return pools;
}

static void unlock(struct femur_mempool_state *pools)
{
	femur_mutex_unlock(&pools->lock);
}

static void note_trim_due(struct femur_pool_state *state)
{
	const struct femur_device *device = state->heap.device;

	if (!state->trim_due)
		LIST_INSERT_HEAD(&device->mempool->trim_due, state, trim_link);
	state->trim_due = true;
	if (!(femur_pools_to_trim & femur_device_mask(device)))
		femur_pools_to_trim |= femur_device_mask(device);
}

static void start(struct femur_pool *pool, size_t limit)
{
	femur_heap_start(&pool->state->heap, pool->device, limit);
	if (pool->managed)
		pool->state->heap.kind = FEMUR_MEMORY_MANAGED;
	for (int i = 0; i <= FEMUR_POOL_THRESHOLD; i++)
		pool->state->settings[i] = i != FEMUR_POOL_THRESHOLD;
	pool->readers = pool->writers = femur_device_mask(pool->device);
}

static struct femur_pool *create_locked(struct femur_mempool_state *pools,
					struct femur_device *device, size_t limit, bool exportable,
					bool managed)
{
	struct femur_pool_state *state = calloc(1, sizeof(*state));
	struct femur_pool *pool = state ? femur_handles_allocate(&femur_stream_pools) : NULL;

	if (!pool) {
		free(state);
		return NULL;
	}
	pool->device = device;
	pool->exportable = exportable;
	pool->managed = managed;
	pool->state = state;
	start(pool, limit);
	LIST_INSERT_HEAD(&pools->states, state, link);
	femur_handle_publish(&pool->handle);
	return pool;
}

enum femur_status femur_pool_create(struct femur_device *device, size_t limit, bool exportable,
				    bool managed, struct femur_pool **out_pool)
{
	struct femur_mempool_state *pools = lock_pools(device);

	*out_pool = create_locked(pools, device, limit, exportable, managed);
	unlock(pools);
	return *out_pool ? FEMUR_OK : FEMUR_NO_MEMORY;
}

struct femur_pool *femur_pool_default(struct femur_device *device, bool managed)
{
	struct femur_mempool_state *pools = device->mempool;

	if (!pools->default_pool[managed]) {
		lock_pools(device);
		if (!pools->default_pool[managed])
			pools->default_pool[managed] =
				create_locked(pools, device, SIZE_MAX, false, managed);
		unlock(pools);
	}
	return pools->default_pool[managed];
}

struct femur_pool *femur_pool_current(struct femur_device *device, bool managed)
{
	struct femur_pool *pool = device->mempool->current[managed];

	return pool ? pool : femur_pool_default(device, managed);
}

void femur_pool_make_current(struct femur_pool *pool)
{
	pool->device->mempool->current[pool->managed] = pool;
}

/* Shrinks a pool towards that size, and returns whether it released anything. It may free the
 * state. */
static bool trim(struct femur_pool_state *state, size_t most)
{
	struct femur_heap *heap = &state->heap;
	const size_t before = heap->reserved;

	femur_heap_retire(heap, true);
	femur_heap_trim(heap, most, 0);

	const bool released = heap->reserved < before;

	if (heap->pending) {
		note_trim_due(state);
	} else if (state->trim_due) {
		LIST_REMOVE(state, trim_link);
		state->trim_due = false;
	}
	if (state->destroyed && !heap->reserved) {
		LIST_REMOVE(state, link);
		free(state);
	}
	return released;
}

void femur_pools_trim_to_thresholds(const struct femur_device *device)
{
	if (femur_shutting_down())
		return;

	struct femur_mempool_state *pools = lock_pools(device);

	femur_pools_to_trim &= ~femur_device_mask(device);
	for (struct femur_pool_state *state = LIST_FIRST(&pools->trim_due), *next; state;
	     state = next) {
		next = LIST_NEXT(state, trim_link);
		trim(state, state->settings[FEMUR_POOL_THRESHOLD]);
	}
	unlock(pools);
}

void femur_pools_list_pending(struct femur_device *device, femur_sync_points *points)
{
	struct femur_mempool_state *pools = lock_pools(device);

	for (const struct femur_pool_state *state = LIST_FIRST(&pools->trim_due); state;
	     state = LIST_NEXT(state, trim_link)) {
		for (const struct femur_heap_pending *pending = state->heap.pending; pending;
		     pending = pending->next) {
			struct femur_sync_point last = { pending->queue, 0 };

			for (const struct femur_heap_block *block = TAILQ_FIRST(&pending->blocks);
			     block; block = TAILQ_NEXT(block, in_list))
				last.position = MAX(last.position, block->last_use.point.position);
			femur_sync_points_add(points, last);
		}
	}
	unlock(pools);
}

bool femur_pools_release_idle(struct femur_device *device)
{
	struct femur_mempool_state *pools = lock_pools(device);
	bool released = false;

	for (struct femur_pool_state *state = LIST_FIRST(&pools->states), *next; state;
	     state = next) {
		next = LIST_NEXT(state, link);
		released |= trim(state, 0);
	}
	unlock(pools);
	return released;
}

enum femur_status femur_pool_destroy(struct femur_pool *pool)
{
	struct femur_mempool_state *pools = pool->device->mempool;

	if (pool == pools->default_pool[pool->managed])
		return femur_fail(FEMUR_BAD_VALUE, "a default pool cannot be destroyed");
	if (!femur_handle_revoke(&pool->handle))
		return FEMUR_BAD_VALUE;
	lock_pools(pool->device);
	if (pools->current[pool->managed] == pool)
		pools->current[pool->managed] = NULL;
	pool->state->destroyed = true;
	pool->state->settings[FEMUR_POOL_THRESHOLD] = 0;
	if (!femur_shutting_down())
		trim(pool->state, 0);
	unlock(pools);
	femur_handles_free(&femur_stream_pools, pool);
	return FEMUR_OK;
}

void femur_pools_reset(struct femur_device *device)
{
	struct femur_mempool_state *pools = lock_pools(device);
	struct femur_pool *pool = NULL;

	for (struct femur_pool_state *state = LIST_FIRST(&pools->states); state;
	     state = LIST_NEXT(state, link))
		femur_heap_clear(&state->heap);
	for (size_t i = 0; i < COUNT_OF(pools->current); i++) {
		if (pools->default_pool[i])
			start(pools->default_pool[i], SIZE_MAX);
		pools->current[i] = NULL;
	}
	unlock(pools);
	femur_pools_release_idle(device);
	while ((pool = femur_handles_next(&femur_stream_pools, pool))) {
		if (pool->device == device && pool != pools->default_pool[pool->managed])
			femur_pool_destroy(pool);
	}
}

static bool is_own(const struct femur_last_use *last_use, void *stream)
{
	return last_use->stream == ((struct femur_stream *)stream)->id;
}

static bool is_followed(const struct femur_last_use *last_use, void *stream)
{
	return is_own(last_use, stream) || femur_stream_follows(stream, last_use->point);
}

static bool is_any(const struct femur_last_use *last_use, void *stream)
{
	(void)last_use, (void)stream;
	return true;
}

/* Tries the ways to a block from the cheapest on. Only the last makes the stream wait. */
static struct femur_heap_block *find(struct femur_pool_state *state,
				     struct femur_heap_request request, bool *out_must_wait)
{
	struct femur_heap *heap = &state->heap;

	*out_must_wait = false;
	if (unlikely(femur_tools.need_separate_allocations)) {
		femur_heap_retire(heap, true);
		femur_heap_trim(heap, 0, 0);
		return femur_heap_grow(heap, request.size);
	}

	struct femur_heap_block *block = femur_heap_find(heap, &request);

	if (!block && heap->pending) {
		femur_heap_retire(heap, state->settings[FEMUR_POOL_REUSE_POLLED]);
		if (state->settings[FEMUR_POOL_REUSE_FOLLOWED])
			request.accepts = is_followed;
		block = femur_heap_find(heap, &request);
	}
	if (!block) {
		/* Chunks of the wrong sizes must not pile up, even in a program that never waits.
		 */
		femur_heap_trim(heap,
				MIN(state->settings[FEMUR_POOL_THRESHOLD],
				    2 * heap->used_peak + FEMUR_HEAP_LONE_BYTES),
				0);
		block = femur_heap_grow(heap, request.size);
	}
	if (block || !state->settings[FEMUR_POOL_REUSE_AWAITED])
		return block;
	*out_must_wait = true;
	request.accepts = is_any;
	return femur_heap_find(heap, &request);
}

enum femur_status femur_pool_take(struct femur_pool *pool, struct femur_stream *stream, size_t size,
				  bool wasteful, void **out_base)
{
	struct femur_mempool_state *pools = lock_pools(pool->device);
	bool must_wait;
	struct femur_heap_block *block =
		find(pool->state, (struct femur_heap_request){ size, is_own, stream, wasteful },
		     &must_wait);
	enum femur_status status =
		block ? femur_heap_take(block, size, FEMUR_OWNER_POOL) : FEMUR_NO_MEMORY;

	unlock(pools);
	if (status)
		return femur_fail(status, "device %d: the pool cannot give %zu bytes",
				  pool->device->ordinal, size);
	if (must_wait)
		status = femur_stream_await_point(stream, block->last_use.point);
	if (status)
		femur_pool_free(block->allocation.base, false);
	else
		*out_base = block->allocation.base;
	return status;
}

/* With no new last use, the block keeps the one from before it was taken, which may be pending. */
static enum femur_status give_back(void *base, const struct femur_last_use *last_use)
{
	struct femur_heap_block *block =
		(struct femur_heap_block *)femur_map_remove(base, FEMUR_OWNER_POOL);

	if (!block)
		return femur_fail(FEMUR_BAD_VALUE, "%p is not the start of an allocation", base);

	struct femur_pool_state *state = CONTAINER_OF(block->heap, struct femur_pool_state, heap);
	struct femur_mempool_state *pools = lock_pools(state->heap.device);

	if (last_use)
		block->last_use = *last_use;

	enum femur_status status = femur_heap_give(block);

	note_trim_due(state);
	unlock(pools);
	/* The program keeps the block, and may try again. */
	if (status)
		femur_map_insert(&block->allocation);
	return status;
}

enum femur_status femur_pool_free_after(void *base, struct femur_stream *stream)
{
	struct femur_last_use point = { 0 };
	struct femur_fence *fence;

	FEMUR_NOTIFY(memory_free, base, FEMUR_TOOL_STREAM(stream));
	if (femur_shutting_down())
		return FEMUR_OK;

	enum femur_status status = femur_stream_fence(stream, &fence);

	if (status)
		return status;
	if (fence)
		point = (struct femur_last_use){ fence->point, stream->id };
	femur_fence_release(fence);
	return give_back(base, fence ? &point : NULL);
}

/* A blocking copy or fill within a device may still be running there, unknown to the program. */
static bool may_be_copying(const struct femur_allocation *allocation)
{
	return allocation->users &&
	       !femur_sync_point_passed(femur_stream_tail(femur_null_stream(allocation->device)));
}

static enum femur_status free_after_null_stream(const struct femur_heap_block *block)
{
	struct femur_stream *stream = femur_null_stream(block->allocation.device);
	enum femur_status status = femur_stream_await_point(stream, block->last_use.point);

	return status ? status : femur_pool_free_after(block->allocation.base, stream);
}

enum femur_status femur_pool_free(void *base, bool wait)
{
	if (femur_shutting_down()) {
		FEMUR_NOTIFY(memory_free, base, NULL);
		return FEMUR_OK;
	}

	const struct femur_allocation *allocation = femur_map_find(base);

	if (!allocation || allocation->base != base || allocation->owner != FEMUR_OWNER_POOL)
		return femur_fail(FEMUR_BAD_VALUE, "%p is not the start of an allocation", base);
	if (!wait && may_be_copying(allocation))
		return free_after_null_stream((const struct femur_heap_block *)allocation);

	const struct femur_device *device = allocation->device;
	enum femur_status status = wait ? femur_memory_wait(allocation) : FEMUR_OK;

	return status ? status : femur_pools_after(device, give_back(base, NULL), true);
}

static uint64_t *value_of(struct femur_pool_state *state, enum femur_pool_value which)
{
	switch (which) {
	case FEMUR_POOL_RESERVED:
		return &state->heap.reserved;
	case FEMUR_POOL_RESERVED_PEAK:
		return &state->heap.reserved_peak;
	case FEMUR_POOL_USED:
		return &state->heap.used;
	case FEMUR_POOL_USED_PEAK:
		return &state->heap.used_peak;
	default:
		return &state->settings[which];
	}
}

uint64_t femur_pool_get(struct femur_pool *pool, enum femur_pool_value which)
{
	struct femur_mempool_state *pools = lock_pools(pool->device);
	uint64_t value = *value_of(pool->state, which);

	unlock(pools);
	return value;
}

enum femur_status femur_pool_set(struct femur_pool *pool, enum femur_pool_value which,
				 uint64_t value)
{
	if (which == FEMUR_POOL_RESERVED || which == FEMUR_POOL_USED ||
	    (which > FEMUR_POOL_THRESHOLD && value))
		return femur_fail(FEMUR_BAD_VALUE, "of a pool's counts, only a peak can be reset");

	struct femur_mempool_state *pools = lock_pools(pool->device);

	*value_of(pool->state, which) = value;
	note_trim_due(pool->state);
	unlock(pools);
	return FEMUR_OK;
}

enum femur_status femur_pool_set_access(struct femur_pool *pool, const struct femur_device *device,
					bool reads, bool writes)
{
	const uint64_t mask = femur_device_mask(device);
	struct femur_mempool_state *pools = lock_pools(pool->device);
	enum femur_status status = FEMUR_OK;

	if (reads)
		status = femur_heap_add_peers(&pool->state->heap, mask);
	else
		pool->state->heap.peers &= ~mask;
	if (!status) {
		pool->readers = (pool->readers & ~mask) | (reads ? mask : 0);
		pool->writers = (pool->writers & ~mask) | (writes ? mask : 0);
	}
	unlock(pools);
	return status;
}

void femur_pool_trim(struct femur_pool *pool, size_t keep)
{
	struct femur_mempool_state *pools = lock_pools(pool->device);

	femur_heap_retire(&pool->state->heap, true);
	femur_heap_trim(&pool->state->heap, keep, keep);
	unlock(pools);
}
