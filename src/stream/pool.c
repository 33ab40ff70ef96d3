#include "stream/pool.h"

#include <stdlib.h>

#include "device/spots.h"
#include "memory/memory.h"
#include "stream/pool_heap.h"
#include "trace/checked.h"

struct femur_pool_state {
	struct femur_heap heap;
	uint64_t settings[FEMUR_POOL_THRESHOLD + 1];
	bool destroyed;
	struct femur_pool_state *next;
};

/* The pools of one device. */
static struct family {
	/* Guards their states too. Taken before a queue's, and never held while waiting. */
	pthread_mutex_t lock;
	struct femur_pool_state *states;
	struct femur_pool *_Atomic original, *_Atomic current;
} families[FEMUR_MAX_DEVICES];

FEMUR_DEFINE_HANDLES(femur_stream_pools, struct femur_pool);
_Atomic uint64_t femur_pools_untidy;

static struct family *lock_family(const struct femur_device *device)
{
	struct family *family = &families[device->ordinal];

	pthread_mutex_lock(&family->lock);
	return family;
}

static void unlock(struct family *family)
{
	pthread_mutex_unlock(&family->lock);
}

static void note_untidy(const struct femur_device *device)
{
	if (!(femur_pools_untidy & femur_device_mask(device)))
		femur_pools_untidy |= femur_device_mask(device);
}

static void start(struct femur_pool *pool, size_t limit)
{
	femur_heap_start(&pool->state->heap, pool->device, limit);
	for (int i = 0; i <= FEMUR_POOL_THRESHOLD; i++)
		pool->state->settings[i] = i != FEMUR_POOL_THRESHOLD;
	pool->readers = pool->writers = femur_device_mask(pool->device);
}

static struct femur_pool *create_locked(struct family *family, struct femur_device *device,
					size_t limit, bool exportable)
{
	struct femur_pool_state *state = calloc(1, sizeof(*state));
	struct femur_pool *pool = state ? femur_handles_take(&femur_stream_pools) : NULL;

	if (!pool) {
		free(state);
		return NULL;
	}
	pool->device = device;
	pool->exportable = exportable;
	pool->state = state;
	start(pool, limit);
	state->next = family->states;
	family->states = state;
	femur_handle_publish(&pool->handle);
	return pool;
}

enum femur_status femur_pool_create(struct femur_device *device, size_t limit, bool exportable,
				    struct femur_pool **out_pool)
{
	struct family *family = lock_family(device);

	*out_pool = create_locked(family, device, limit, exportable);
	unlock(family);
	return *out_pool ? FEMUR_OK : FEMUR_NO_MEMORY;
}

struct femur_pool *femur_pool_default(struct femur_device *device)
{
	struct family *family = &families[device->ordinal];

	if (!family->original) {
		lock_family(device);
		if (!family->original)
			family->original = create_locked(family, device, SIZE_MAX, false);
		unlock(family);
	}
	return family->original;
}

struct femur_pool *femur_pool_current(struct femur_device *device)
{
	struct femur_pool *pool = families[device->ordinal].current;

	return pool ? pool : femur_pool_default(device);
}

void femur_pool_make_current(struct femur_pool *pool)
{
	families[pool->device->ordinal].current = pool;
}

/* Shrinks each pool to its threshold, or as far as it goes. Returns the bytes released. */
static size_t tidy_locked(struct family *family, bool wholly)
{
	size_t released = 0;

	for (struct femur_pool_state **link = &family->states, *state; (state = *link);) {
		struct femur_heap *heap = &state->heap;
		size_t before = heap->reserved;

		femur_heap_sweep(heap, true);
		femur_heap_trim(heap, wholly ? 0 : state->settings[FEMUR_POOL_THRESHOLD], 0);
		released += before - heap->reserved;
		if (heap->pending)
			note_untidy(heap->device);
		if (state->destroyed && !heap->reserved) {
			*link = state->next;
			free(state);
		} else {
			link = &state->next;
		}
	}
	return released;
}

void femur_pools_tidy(void)
{
	uint64_t devices = femur_ending() ? 0 : atomic_exchange(&femur_pools_untidy, 0);

	for (; devices; devices &= devices - 1) {
		struct family *family = lock_family(femur_device_at(__builtin_ctzll(devices)));

		tidy_locked(family, false);
		unlock(family);
	}
}

bool femur_pools_reclaim(struct femur_device *device)
{
	femur_spots spots = { 0 };
	struct family *family = lock_family(device);

	for (const struct femur_pool_state *state = family->states; state; state = state->next) {
		for (const struct femur_piece *piece = state->heap.pending; piece;
		     piece = piece->in_list.next) {
			struct femur_queue *queue = piece->last_use.queue;

			if (queue->device == device && queue->held_until <= queue->completed)
				femur_spots_add(&spots, queue, piece->last_use.position);
		}
	}
	unlock(family);
	femur_spots_finish(&spots, FEMUR_OK, true);
	lock_family(device);

	bool released = tidy_locked(family, true);

	unlock(family);
	return released;
}

bool femur_pools_reclaim_at_once(const struct femur_device *device)
{
	struct family *family = &families[device->ordinal];
	bool released = false;

	if (pthread_mutex_trylock(&family->lock))
		return false;
	for (struct femur_pool_state *state = family->states; state; state = state->next) {
		const size_t before = state->heap.reserved;

		femur_heap_sweep(&state->heap, false);
		femur_heap_trim(&state->heap, 0, 0);
		released |= state->heap.reserved < before;
	}
	unlock(family);
	return released;
}

enum femur_status femur_pool_destroy(struct femur_pool *pool)
{
	struct family *family = &families[pool->device->ordinal];

	if (pool == family->original)
		return femur_fail(FEMUR_BAD_VALUE, "a default pool cannot be destroyed");
	if (!femur_handle_revoke(&pool->handle))
		return FEMUR_BAD_VALUE;
	lock_family(pool->device);
	if (family->current == pool)
		family->current = NULL;
	pool->state->destroyed = true;
	pool->state->settings[FEMUR_POOL_THRESHOLD] = 0;
	if (!femur_ending())
		tidy_locked(family, false);
	unlock(family);
	femur_handles_give(&femur_stream_pools, pool);
	return FEMUR_OK;
}

void femur_pools_reset(struct femur_device *device)
{
	struct family *family = lock_family(device);
	struct femur_pool *pool = NULL;

	for (struct femur_pool_state *state = family->states; state; state = state->next)
		femur_heap_clear(&state->heap);
	if (family->original)
		start(family->original, SIZE_MAX);
	tidy_locked(family, true);
	unlock(family);
	while ((pool = femur_handles_next(&femur_stream_pools, pool))) {
		if (pool->device == device && pool != family->original)
			femur_pool_destroy(pool);
	}
}

static bool is_own(const struct femur_point *point, struct femur_stream *stream)
{
	return point->stream == stream->id;
}

/* Whether the stream's work is behind the point on one queue, or has waited for a later fence. */
static bool is_followed(const struct femur_point *point, struct femur_stream *stream)
{
	struct femur_queue *queue = stream->queue;

	if (!queue)
		return false;
	femur_lock(&queue->lock);

	uint64_t tail = stream->queue == queue ? stream->tail : 0;
	bool followed = queue == point->queue && tail >= point->position;

	for (const struct femur_hold *hold = queue->first_hold;
	     hold && hold->position <= tail && !followed; hold = hold->next)
		followed = hold->fence->queue == point->queue &&
			   hold->fence->position >= point->position;
	femur_unlock(&queue->lock);
	return followed;
}

static bool is_any(const struct femur_point *point, struct femur_stream *stream)
{
	(void)point, (void)stream;
	return true;
}

/* Tries the ways to a piece from the cheapest on. Only the last makes the stream wait. */
static struct femur_piece *find(struct femur_pool_state *state, struct femur_stream *stream,
				size_t size, bool *out_must_wait)
{
	struct femur_heap *heap = &state->heap;

	/* The checker needs unmapped pages around each piece, and no early reuse. */
	if (unlikely(femur_checker)) {
		femur_heap_sweep(heap, true);
		femur_heap_trim(heap, 0, 0);
		*out_must_wait = false;
		return femur_heap_grow(heap, size);
	}

	struct femur_piece *piece = femur_heap_find(heap, size, is_own, stream);

	if (!piece && heap->pending) {
		femur_heap_sweep(heap, state->settings[FEMUR_POOL_REUSE_POLLED]);
		piece = femur_heap_find(
			heap, size,
			state->settings[FEMUR_POOL_REUSE_FOLLOWED] ? is_followed : is_own, stream);
	}
	if (!piece) {
		/* A program that never waits must not pile up chunks that are too small. */
		femur_heap_trim(heap, state->settings[FEMUR_POOL_THRESHOLD], 0);
		piece = femur_heap_grow(heap, size);
	}
	*out_must_wait = !piece && state->settings[FEMUR_POOL_REUSE_AWAITED];
	return *out_must_wait ? femur_heap_find(heap, size, is_any, stream) : piece;
}

static enum femur_status await(struct femur_stream *stream, struct femur_point point)
{
	return femur_stream_await_position(stream, point.queue, point.position);
}

enum femur_status femur_pool_take(struct femur_pool *pool, struct femur_stream *stream, size_t size,
				  void **out_base)
{
	struct family *family = lock_family(pool->device);
	bool must_wait;
	struct femur_piece *piece = find(pool->state, stream, size, &must_wait);
	enum femur_status status = piece ? femur_heap_take(piece, size) : FEMUR_NO_MEMORY;

	unlock(family);
	if (status)
		return femur_fail(status, "device %d: the pool cannot give %zu bytes",
				  pool->device->ordinal, size);
	if (must_wait)
		status = await(stream, piece->last_use);
	if (status)
		femur_pool_free(piece->allocation.base, false);
	else
		*out_base = piece->allocation.base;
	return status;
}

/* With no new last use, the piece keeps the one from before it was taken, which may be pending. */
static enum femur_status give_back(void *base, const struct femur_point *last_use)
{
	struct femur_piece *piece = (struct femur_piece *)femur_map_remove(base, FEMUR_OWNER_POOL);

	if (!piece)
		return femur_fail(FEMUR_BAD_VALUE, "%p is not the start of an allocation", base);

	const struct femur_device *device = piece->heap->device;
	struct family *family = lock_family(device);

	if (last_use)
		piece->last_use = *last_use;
	femur_heap_give(piece);
	note_untidy(device);
	unlock(family);
	return FEMUR_OK;
}

enum femur_status femur_pool_free_after(void *base, struct femur_stream *stream)
{
	struct femur_point point = { 0 };
	struct femur_fence *fence;

	FEMUR_TELL_CHECKER(free, base, FEMUR_CHECKED(stream));
	if (femur_ending())
		return FEMUR_OK;

	enum femur_status status = femur_stream_fence(stream, false, &fence);

	if (status)
		return status;
	if (fence)
		point = (struct femur_point){ fence->queue, fence->position, stream->id };
	femur_fence_release(fence);
	return give_back(base, fence ? &point : NULL);
}

/* A blocking copy or fill within a device may still be running there, unknown to the program. */
static bool may_be_copying(const struct femur_allocation *allocation)
{
	const struct femur_stream *stream = femur_null_stream(allocation->device);
	const struct femur_queue *queue = stream->queue;

	return allocation->users && queue && stream->tail > queue->completed;
}

static enum femur_status free_after_null_stream(const struct femur_piece *piece)
{
	struct femur_stream *stream = femur_null_stream(piece->allocation.device);
	enum femur_status status = await(stream, piece->last_use);

	return status ? status : femur_pool_free_after(piece->allocation.base, stream);
}

enum femur_status femur_pool_free(void *base, bool wait)
{
	if (femur_ending()) {
		FEMUR_TELL_CHECKER(free, base, NULL);
		return FEMUR_OK;
	}

	const struct femur_allocation *allocation = femur_map_find(base);

	if (!allocation || allocation->base != base || allocation->owner != FEMUR_OWNER_POOL)
		return femur_fail(FEMUR_BAD_VALUE, "%p is not the start of an allocation", base);
	if (!wait && may_be_copying(allocation))
		return free_after_null_stream((const struct femur_piece *)allocation);

	enum femur_status status = wait ? femur_memory_wait(allocation) : FEMUR_OK;

	return status ? status : femur_pools_after(give_back(base, NULL), true);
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
	struct family *family = lock_family(pool->device);
	uint64_t value = *value_of(pool->state, which);

	unlock(family);
	return value;
}

enum femur_status femur_pool_set(struct femur_pool *pool, enum femur_pool_value which,
				 uint64_t value)
{
	if (which == FEMUR_POOL_RESERVED || which == FEMUR_POOL_USED ||
	    (which > FEMUR_POOL_THRESHOLD && value))
		return femur_fail(FEMUR_BAD_VALUE, "of a pool's counts, only a peak can be reset");

	struct family *family = lock_family(pool->device);

	*value_of(pool->state, which) = value;
	note_untidy(pool->device);
	unlock(family);
	return FEMUR_OK;
}

enum femur_status femur_pool_set_access(struct femur_pool *pool, const struct femur_device *device,
					bool reads, bool writes)
{
	const uint64_t mask = femur_device_mask(device);
	struct family *family = lock_family(pool->device);
	enum femur_status status = FEMUR_OK;

	if (reads)
		status = femur_heap_add_peers(&pool->state->heap, mask);
	else
		pool->state->heap.peers &= ~mask;
	if (!status) {
		pool->readers = (pool->readers & ~mask) | (reads ? mask : 0);
		pool->writers = (pool->writers & ~mask) | (writes ? mask : 0);
	}
	unlock(family);
	return status;
}

void femur_pool_trim(struct femur_pool *pool, size_t keep)
{
	struct family *family = lock_family(pool->device);

	femur_heap_sweep(&pool->state->heap, true);
	femur_heap_trim(&pool->state->heap, keep, keep);
	unlock(family);
}
