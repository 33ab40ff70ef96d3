#include "graph/allocation.h"

#include "memory/memory.h"
#include "mempool/graph_memory.h"
#include "mempool/reclaim.h"
#include "queue/wait.h"
#include "util/ordered.h"

static struct femur_ordered allocations; /* They are listed by address. */

/* No launch that uses the memory is left, since each holds a reference. */
static void destroy(void *data)
{
	struct femur_graph_allocation *allocation = data;
	const uintptr_t key = (uintptr_t)allocation->memory->base;

	femur_graphs_lock();
	if (femur_ordered_get(&allocations, key))
		femur_ordered_remove(&allocations, key);
	femur_graphs_unlock();
	femur_graph_memory_give(allocation->memory);
	free(allocation);
}

static enum femur_status publish(struct femur_graph_allocation *allocation, uint64_t peers)
{
	for (; peers; peers &= peers - 1) {
		int ordinal = __builtin_ctzll(peers);

		if ((allocation->memory->movable &&
		     femur_device_at(ordinal) != allocation->memory->device &&
		     !femur_device_link(femur_device_at(ordinal), allocation->memory->device)
			      .accessible) ||
		    !femur_memory_reach(allocation->memory, femur_device_at(ordinal)))
			return femur_fail(FEMUR_BAD_VALUE, "device %d cannot reach device %d",
					  ordinal, allocation->memory->device->ordinal);
	}
	femur_graphs_lock();

	enum femur_status status =
		femur_ordered_set(&allocations, (uintptr_t)allocation->memory->base, allocation)
			? femur_user_object_create(destroy, allocation, 1, &allocation->object)
			: FEMUR_NO_MEMORY;

	femur_graphs_unlock();
	return status;
}

enum femur_status femur_graph_allocation_create(struct femur_device *device, size_t size,
						uint64_t peers,
						struct femur_graph_allocation **out_allocation)
{
	struct femur_graph_allocation *allocation = calloc(1, sizeof(*allocation));

	if (!allocation)
		return FEMUR_NO_MEMORY;

	enum femur_status status = FEMUR_RETRY_AFTER_RECLAIM(
		device, femur_graph_memory_take(device, size, peers, &allocation->memory));

	if (status)
		free(allocation);
	else if ((status = publish(allocation, peers)))
		destroy(allocation);
	else
		*out_allocation = allocation;
	return status;
}

enum femur_status femur_graph_allocation_find(const void *base,
					      struct femur_graph_allocation **out_allocation)
{
	femur_graphs_lock();

	struct femur_graph_allocation *allocation =
		femur_ordered_get(&allocations, (uintptr_t)base);
	/* One without references is on its way out. */
	const bool found = allocation && allocation->object && allocation->object->references;

	if (found) {
		allocation->object->references++;
		*out_allocation = allocation;
	}
	femur_graphs_unlock();
	return found ? FEMUR_OK
		     : femur_fail(FEMUR_BAD_VALUE, "no allocation node gave the address %p", base);
}

void femur_graph_allocation_release(struct femur_graph_allocation *allocation)
{
	femur_graphs_lock();
	femur_user_object_release(allocation->object, 1);
	femur_graphs_unlock();
}

static void release_later(void *allocation)
{
	femur_graph_allocation_release(allocation);
}

void femur_graph_allocation_set_in_use(struct femur_graph_allocation *allocation, bool in_use)
{
	femur_graphs_lock();
	if (in_use != allocation->in_use) {
		femur_graph_memory_count(allocation->memory, in_use);
		if (in_use)
			allocation->object->references++;
		else
			femur_user_object_release(allocation->object, 1);
	}
	allocation->in_use = in_use;
	femur_graphs_unlock();
}

enum femur_status femur_graph_allocation_free(const void *base, struct femur_stream *stream)
{
	struct femur_graph_allocation *allocation;
	struct femur_fence *fence = NULL;
	enum femur_status status = femur_graph_allocation_find(base, &allocation);

	if (status)
		return status;
	if (!allocation->in_use)
		status = femur_fail(FEMUR_BAD_VALUE, "no launch has left %p allocated", base);
	else if (stream)
		status = femur_stream_fence(stream, &fence);
	else
		status = femur_memory_wait(allocation->memory);
	if (!status) {
		FEMUR_NOTIFY(memory_free, base, stream ? FEMUR_TOOL_STREAM(stream) : NULL);
		femur_graph_memory_release(
			allocation->memory,
			fence ? (struct femur_last_use){ fence->point, stream->id }
			      : (struct femur_last_use){ 0 });
		femur_graph_allocation_set_in_use(allocation, false);
	}
	femur_graphs_after(fence, release_later, allocation);
	return status;
}

void femur_graph_allocations_reset(struct femur_device *device)
{
	femur_graphs_lock();
	for (struct femur_pair pair = { 0 };
	     (pair = femur_ordered_above(&allocations, pair.key)).key;) {
		struct femur_graph_allocation *allocation = pair.value;

		if (allocation->memory->device != device)
			continue;
		femur_graph_memory_release(allocation->memory, (struct femur_last_use){ 0 });
		femur_graph_allocation_set_in_use(allocation, false);
	}
	femur_graphs_unlock();
	femur_graph_memory_trim(device);
}
