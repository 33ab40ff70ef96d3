#include "mempool/graph_memory.h"

#include "memory/memory.h"
#include "memory/virtual.h"

#define MOVABLE_FROM_BYTES MIB(1)

static struct femur_mutex lock = FEMUR_LOCK(CACHE);

static struct femur_allocation *take_cached(struct femur_mempool_state *state, size_t index)
{
	struct femur_allocation *memory = state->graph_cache[index];

	state->graph_cache[index] = state->graph_cache[--state->graph_cache_count];
	state->graph_cache_bytes -= memory->size;
	return memory;
}

static void discard(struct femur_mempool_state *state, struct femur_allocation *memory)
{
	femur_usage_count(&state->graph_reserved, memory->size, false);
	if (!femur_shutting_down())
		femur_memory_discard(memory->base, FEMUR_OWNER_GRAPH);
}

/* An APU's memory may be the host's, of which ROCr has no physical handles. */
static bool may_move(const struct femur_device *device, size_t size)
{
	return size >= MOVABLE_FROM_BYTES && !femur_tools.need_separate_allocations &&
	       device->pools.coarse.handle != device->host->pools.coarse.handle &&
	       femur_settings.graphs_use_virtual_memory && femur_virtual_supported();
}

enum femur_status femur_graph_memory_take(struct femur_device *device, size_t size, uint64_t peers,
					  struct femur_allocation **out_memory)
{
	struct femur_mempool_state *state = device->mempool;
	enum femur_status status = FEMUR_OK;

	if (may_move(device, size))
		return femur_movable_create(device, size, peers, out_memory);
	femur_mutex_lock(&lock);

	size_t end = state->graph_cache_count;

	while (end && state->graph_cache[end - 1]->size != size)
		end--;
	if (end)
		*out_memory = take_cached(state, end - 1);
	else if (!(status = femur_memory_allocate(device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_GRAPH,
						  size, out_memory)))
		femur_usage_count(&state->graph_reserved, size, true);
	femur_mutex_unlock(&lock);
	return status;
}

void femur_graph_memory_give(struct femur_allocation *memory)
{
	struct femur_mempool_state *state = memory->device->mempool;

	femur_mutex_lock(&lock);
	if (memory->movable) {
		femur_movable_destroy(memory);
	} else if (state->graph_cache_count < FEMUR_CACHED_GRAPH_ALLOCATIONS &&
		   memory->size <= FEMUR_CACHED_GRAPH_BYTES - state->graph_cache_bytes) {
		state->graph_cache[state->graph_cache_count++] = memory;
		state->graph_cache_bytes += memory->size;
	} else {
		discard(state, memory);
	}
	femur_mutex_unlock(&lock);
}

void femur_graph_memory_count(const struct femur_allocation *memory, bool in_use)
{
	femur_mutex_lock(&lock);
	femur_usage_count(&memory->device->mempool->graph_used, memory->size, in_use);
	femur_mutex_unlock(&lock);
}

enum femur_status femur_graph_memory_place(struct femur_placement *placement)
{
	femur_mutex_lock(&lock);

	const enum femur_status status = femur_graph_pages_place(placement);

	femur_mutex_unlock(&lock);
	return status;
}

void femur_graph_memory_launched(struct femur_placement *placement, struct femur_sync_point end)
{
	femur_mutex_lock(&lock);
	femur_graph_pages_launched(placement, end);
	femur_mutex_unlock(&lock);
}

void femur_graph_memory_release(struct femur_allocation *memory, struct femur_last_use last_use)
{
	femur_mutex_lock(&lock);
	if (memory->movable)
		femur_movable_release(memory, last_use);
	femur_mutex_unlock(&lock);
}

void femur_graph_memory_list_pending(const struct femur_device *device, femur_sync_points *points)
{
	femur_mutex_lock(&lock);
	femur_graph_pages_list_pending(device, points);
	femur_mutex_unlock(&lock);
}

bool femur_graph_memory_trim(const struct femur_device *device)
{
	struct femur_mempool_state *state = device->mempool;

	femur_mutex_lock(&lock);

	const bool any = femur_graph_pages_trim(device, false) || state->graph_cache_count;

	while (state->graph_cache_count)
		discard(state, take_cached(state, 0));
	femur_mutex_unlock(&lock);
	return any;
}

struct femur_usage femur_graph_memory_usage(const struct femur_device *device, bool reserved,
					    bool reset_peak)
{
	struct femur_mempool_state *state = device->mempool;
	struct femur_usage *usage = reserved ? &state->graph_reserved : &state->graph_used;

	femur_mutex_lock(&lock);
	if (reset_peak)
		usage->peak = 0;

	const struct femur_usage now = *usage;

	femur_mutex_unlock(&lock);
	return now;
}
