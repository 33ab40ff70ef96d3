#include "runtime/memory.h"

#include "graph/capture_rules.h"
#include "memory/memory.h"
#include "memory/share.h"
#include "mempool/reclaim.h"
#include "runtime/submit.h"

static bool is_too_large(const struct femur_device *device, size_t size)
{
	const unsigned percent = femur_settings.allocation_percent;

	return unlikely(percent < 100) && size > device->info.memory_bytes / 100 * percent &&
	       femur_fail(true, "GPU_SINGLE_ALLOC_PERCENT=%u forbids an allocation of %zu bytes",
			  percent, size);
}

enum femur_status femur_allocate(struct femur_device *device, enum femur_memory_kind kind,
				 size_t size, struct femur_allocation **out_allocation)
{
	if (kind < FEMUR_MEMORY_HOST && is_too_large(device, size))
		return FEMUR_NO_MEMORY;
	return FEMUR_RETRY_AFTER_RECLAIM(
		device,
		femur_memory_allocate(device, kind, FEMUR_OWNER_PROGRAM, size, out_allocation));
}

enum femur_status femur_allocate_physical(struct femur_device *device, enum femur_memory_kind kind,
					  size_t size, unsigned flags,
					  struct femur_physical **out_physical)
{
	return FEMUR_RETRY_AFTER_RECLAIM(
		device, femur_physical_create(device, kind, size, flags, out_physical));
}

/* Captures a node that allocates or frees, and gives up the caller's reference to the memory. */
static enum femur_status capture_node(struct femur_stream *stream, enum femur_node_kind kind,
				      struct femur_node_memory memory)
{
	struct femur_node_work *work = femur_node_work_create(kind, 0);

	if (work)
		work->memory = memory;

	enum femur_status status = femur_capture_work(stream, work);

	femur_graph_allocation_release(memory.allocation);
	return status;
}

/*
 * A pending free may be behind a kernel that waits for the caller. So if a brief wait does not
 * help, wasting a chunk that is freed in the right order comes before waiting any longer.
 */
static enum femur_status take_from_pool(struct femur_pool *pool, struct femur_stream *stream,
					size_t size, void **out_pointer)
{
	enum femur_status status =
		FEMUR_RETRY(pool->device, FEMUR_BRIEF_WAIT,
			    femur_pool_take(pool, stream, size, false, out_pointer));

	if (likely(status != FEMUR_NO_MEMORY))
		return status;
	return FEMUR_RETRY_AFTER_RECLAIM(pool->device,
					 femur_pool_take(pool, stream, size, true, out_pointer));
}

enum femur_status femur_allocate_async(struct femur_pool *pool, struct femur_stream *stream,
				       size_t size, void **out_pointer)
{
	struct femur_device *device = pool->device;

	if (is_too_large(device, size))
		return FEMUR_NO_MEMORY;
	if (likely(!femur_capture_affects(stream)))
		return take_from_pool(pool, stream, size, out_pointer);
	if (pool->managed)
		return femur_fail(FEMUR_UNSUPPORTED, "a graph cannot allocate managed memory");

	const uint64_t peers = pool->readers & ~femur_device_mask(device);
	struct femur_graph_allocation *allocation =
		femur_capture_reuse(stream, device, peers, size);
	enum femur_status status =
		allocation ? FEMUR_OK
			   : femur_graph_allocation_create(device, size, peers, &allocation);

	if (status)
		return status;

	void *base = allocation->memory->base;

	status = capture_node(stream, FEMUR_NODE_ALLOCATE,
			      (struct femur_node_memory){ allocation, size, peers });
	if (!status)
		*out_pointer = base;
	return status;
}

static enum femur_status free_by_owner(void *pointer, struct femur_stream *stream,
				       bool wait_for_pool)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	switch (allocation ? allocation->owner : FEMUR_OWNER_PROGRAM) {
	case FEMUR_OWNER_GRAPH:
		return femur_graph_allocation_free(pointer, stream);
	case FEMUR_OWNER_POOL:
		return stream ? femur_pool_free_after(pointer, stream)
			      : femur_pool_free(pointer, wait_for_pool);
	case FEMUR_OWNER_IMPORT:
		return femur_import_close(pointer, FEMUR_OPENED_AS_ALLOCATION);
	default:
		return femur_memory_free(pointer, FEMUR_OWNER_PROGRAM);
	}
}

enum femur_status femur_free(void *pointer, bool wait_for_pool)
{
	return free_by_owner(pointer, NULL, wait_for_pool);
}

enum femur_status femur_free_async(void *pointer, struct femur_stream *stream)
{
	struct femur_node_memory memory = { 0 };

	if (likely(!femur_capture_affects(stream)))
		return free_by_owner(pointer, stream, false);
	return femur_graph_allocation_find(pointer, &memory.allocation)
		       ?: capture_node(stream, FEMUR_NODE_FREE, memory);
}
