/* The numbers here are fixed by ROCm's device library (ockl, dm.cl). */
#include "hostcall/heap.h"

#include "hostcall/state.h"
#include "memory/memory.h"
#include "mempool/reclaim.h"
#include "tool/tool.h"

#define BOOKKEEPING_BYTES KIB(128)
#define SLAB_BYTES MIB(2)
/* A slab holds allocations of one size class. */
#define SIZE_CLASSES 16

/* A kernel may be waiting for this thread, so this does not wait for the GPU. */
static enum femur_status allocate(struct femur_device *device, size_t size,
				  struct femur_allocation **out_allocation)
{
	return FEMUR_RETRY(device, FEMUR_NO_WAIT,
			   femur_memory_allocate(device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_RUNTIME,
						 size, out_allocation));
}

/* Bookkeeping of all zeros describes an empty heap. */
enum femur_status femur_kernel_heap_create(struct femur_device *device)
{
	struct femur_allocation *heap;
	enum femur_status status = allocate(device, BOOKKEEPING_BYTES, &heap);

	if (status)
		return status;
	status = femur_memory_clear(heap);
	if (status)
		femur_memory_discard(heap->base, FEMUR_OWNER_RUNTIME);
	else
		device->hostcall->heap = heap->base;
	return status;
}

/*
 * A few bytes of each size class take a slab each, and must not use up a small heap. So one slab
 * for each class does not count.
 */
static bool is_within_limit(const struct femur_device *device, size_t size)
{
	struct femur_hostcall_state *state = device->hostcall;

	femur_mutex_lock(&state->lock);

	const size_t uncounted =
		MIN(state->slabs + (size == SLAB_BYTES), SIZE_CLASSES) * SLAB_BYTES;
	const size_t used = state->heap_bytes;

	femur_mutex_unlock(&state->lock);
	return !device->heap_is_limited ||
	       (size <= PTRDIFF_MAX && used + size - uncounted <= device->heap_bytes);
}

void *femur_kernel_heap_take(struct femur_device *device, size_t size)
{
	struct femur_hostcall_state *state = device->hostcall;
	struct femur_allocation *block;

	if (!is_within_limit(device, size) || allocate(device, size, &block))
		return NULL;
	femur_mutex_lock(&state->lock);

	const bool listed = femur_ordered_set(&state->heap_blocks, (uintptr_t)block->base, block);

	state->heap_bytes += listed ? size : 0;
	state->slabs += listed && size == SLAB_BYTES;
	femur_mutex_unlock(&state->lock);
	if (listed) {
		FEMUR_NOTIFY(memory_map, block->base, size, FEMUR_TOOL_KERNEL_HEAP);
		return block->base;
	}
	femur_memory_discard(block->base, FEMUR_OWNER_RUNTIME);
	return NULL;
}

void femur_kernel_heap_give(struct femur_device *device, void *block)
{
	struct femur_hostcall_state *state = device->hostcall;

	femur_mutex_lock(&state->lock);

	const struct femur_allocation *found =
		femur_ordered_get(&state->heap_blocks, (uintptr_t)block);

	if (found) {
		femur_ordered_remove(&state->heap_blocks, (uintptr_t)block);
		state->heap_bytes -= found->size;
		state->slabs -= found->size == SLAB_BYTES;
	}
	femur_mutex_unlock(&state->lock);
	if (found)
		femur_memory_discard(block, FEMUR_OWNER_RUNTIME);
	else
		femur_warn("a kernel freed %p, which its malloc did not return", block);
}

static void *first_block(struct femur_hostcall_state *state)
{
	femur_mutex_lock(&state->lock);

	void *block = (void *)femur_ordered_above(&state->heap_blocks, 0).key;

	femur_mutex_unlock(&state->lock);
	return block;
}

void femur_kernel_heap_destroy(struct femur_device *device)
{
	void *heap = atomic_exchange(&device->hostcall->heap, NULL);

	for (void *block; (block = first_block(device->hostcall));)
		femur_kernel_heap_give(device, block);
	if (heap)
		femur_memory_discard(heap, FEMUR_OWNER_RUNTIME);
}
