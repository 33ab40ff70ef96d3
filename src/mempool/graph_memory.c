#include "mempool/graph_memory.h"

#include "device/machine.h"
#include "memory/memory.h"

#define MAX_CACHED_BYTES MIB(64)

static void count(struct femur_usage *usage, size_t bytes, bool adds)
{
	usage->bytes += adds ? bytes : -bytes;
	if (adds)
		usage->peak = MAX(usage->peak, usage->bytes);
}

static struct femur_allocation *take_cached(struct femur_mempool_state *state, size_t index)
{
	struct femur_allocation *memory = state->graph_cache[index];

	state->graph_cache[index] = state->graph_cache[--state->graph_cache_count];
	state->graph_cache_bytes -= memory->size;
	return memory;
}

static void discard(struct femur_mempool_state *state, struct femur_allocation *memory)
{
	count(&state->graph_reserved, memory->size, false);
	if (!femur_shutting_down())
		femur_memory_discard(memory->base, FEMUR_OWNER_GRAPH);
}

enum femur_status femur_graph_memory_take(struct femur_device *device, size_t size,
					  struct femur_allocation **out_memory)
{
	struct femur_mempool_state *state = device->mempool;
	enum femur_status status = FEMUR_OK;

	femur_mutex_lock(&state->lock);

	size_t end = state->graph_cache_count;

	while (end && state->graph_cache[end - 1]->size != size)
		end--;
	if (end)
		*out_memory = take_cached(state, end - 1);
	else if (!(status = femur_memory_allocate(device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_GRAPH,
						  size, out_memory)))
		count(&state->graph_reserved, size, true);
	femur_mutex_unlock(&state->lock);
	return status;
}

void femur_graph_memory_give(struct femur_allocation *memory)
{
	struct femur_mempool_state *state = memory->device->mempool;

	femur_mutex_lock(&state->lock);
	if (state->graph_cache_count < FEMUR_CACHED_GRAPH_ALLOCATIONS &&
	    memory->size <= MAX_CACHED_BYTES - state->graph_cache_bytes) {
		state->graph_cache[state->graph_cache_count++] = memory;
		state->graph_cache_bytes += memory->size;
	} else {
		discard(state, memory);
	}
	femur_mutex_unlock(&state->lock);
}

void femur_graph_memory_count(const struct femur_allocation *memory, bool in_use)
{
	struct femur_mempool_state *state = memory->device->mempool;

	femur_mutex_lock(&state->lock);
	count(&state->graph_used, memory->size, in_use);
	femur_mutex_unlock(&state->lock);
}

bool femur_graph_memory_trim(const struct femur_device *device)
{
	struct femur_mempool_state *state = device->mempool;

	femur_mutex_lock(&state->lock);

	const bool any = state->graph_cache_count;

	while (state->graph_cache_count)
		discard(state, take_cached(state, 0));
	femur_mutex_unlock(&state->lock);
	return any;
}

struct femur_usage femur_graph_memory_usage(const struct femur_device *device, bool reserved,
					    bool reset_peak)
{
	struct femur_mempool_state *state = device->mempool;
	struct femur_usage *usage = reserved ? &state->graph_reserved : &state->graph_used;

	femur_mutex_lock(&state->lock);
	if (reset_peak)
		usage->peak = 0;

	const struct femur_usage now = *usage;

	femur_mutex_unlock(&state->lock);
	return now;
}
