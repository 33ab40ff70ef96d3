#include "mempool/heap.h"

#include <stdlib.h>

#include "memory/memory.h"

#define UNIT_BYTES 256
#define CHUNK_BYTES MIB(2)
#define LARGEST_BYTES ((size_t)1 << (FEMUR_HEAP_BINS / 4 - 1))

static bool is_large(size_t room)
{
	return room > CHUNK_BYTES / 2;
}

/* The position of the leading bit, and the two bits after it. */
static unsigned bin_of(size_t room)
{
	unsigned log = 63 - __builtin_clzll(room);

	return 4 * log + (room >> (log - 2) & 3);
}

#define PUSH(list, block, links) \
	do { \
		(block)->links = (struct femur_heap_links){ *(list), list }; \
		if (*(list)) \
			(*(list))->links.back = &(block)->links.next; \
		*(list) = (block); \
	} while (0)

#define UNLINK(block, links) \
	do { \
		*(block)->links.back = (block)->links.next; \
		if ((block)->links.next) \
			(block)->links.next->links.back = (block)->links.back; \
		(block)->links.back = NULL; \
	} while (0)

/* A chunk keeps in its flags whether it is for large blocks. */
static void add_to_lists(struct femur_heap_block *block)
{
	const struct femur_allocation *chunk = block->allocation.whole;
	struct femur_heap *heap = block->heap;
	struct femur_heap_block **bin = &heap->bins[chunk->flags][bin_of(block->room)];

	PUSH(bin, block, in_bin);
	if (block->last_use.point.queue)
		PUSH(&heap->pending, block, in_list);
	else if (block->room == chunk->size)
		PUSH(&heap->idle_chunks, block, in_list);
}

static void remove_from_lists(struct femur_heap_block *block)
{
	if (block->in_bin.back)
		UNLINK(block, in_bin);
	if (block->in_list.back)
		UNLINK(block, in_list);
}

/* A free block, next above `lower` in the ring. */
static struct femur_heap_block *add(struct femur_heap_block *lower, struct femur_allocation *chunk,
				    char *base, size_t room, struct femur_last_use last_use)
{
	struct femur_heap_block *block = malloc(sizeof(*block));

	if (!block)
		return NULL;
	*block = (struct femur_heap_block){ .allocation = { .base = base, .whole = chunk },
					    .heap = lower->heap,
					    .room = room,
					    .last_use = last_use,
					    .lower = lower,
					    .higher = lower->higher };
	lower->higher = lower->higher->lower = block;
	add_to_lists(block);
	return block;
}

static void drop(struct femur_heap_block *block)
{
	remove_from_lists(block);
	block->lower->higher = block->higher;
	block->higher->lower = block->lower;
	free(block);
}

void femur_heap_start(struct femur_heap *heap, struct femur_device *device, size_t limit)
{
	*heap = (struct femur_heap){
		.device = device,
		.limit = ROUND_UP(MIN(limit, LARGEST_BYTES), UNIT_BYTES),
		.ring = { .heap = heap,
			  .taken = true,
			  .lower = &heap->ring,
			  .higher = &heap->ring },
	};
}

struct femur_heap_block *femur_heap_find(struct femur_heap *heap, size_t size,
					 femur_last_use_test *test, struct femur_stream *stream)
{
	if (size > heap->reserved)
		return NULL;

	size_t room = ROUND_UP(size, UNIT_BYTES);

	for (unsigned bin = bin_of(room); bin <= bin_of(heap->reserved); bin++) {
		for (struct femur_heap_block *block = heap->bins[is_large(room)][bin]; block;
		     block = block->in_bin.next) {
			if (block->room >= room &&
			    (femur_sync_point_passed(block->last_use.point) ||
			     test(&block->last_use, stream)))
				return block;
		}
	}
	return NULL;
}

struct femur_heap_block *femur_heap_grow(struct femur_heap *heap, size_t size)
{
	const size_t step = femur_tools.need_separate_allocations ? UNIT_BYTES : CHUNK_BYTES;
	size_t allowed = heap->limit - heap->reserved;
	struct femur_allocation *chunk;

	if (size > allowed ||
	    femur_memory_create(heap->device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_POOL,
				MIN(ROUND_UP(size, step), allowed), &chunk))
		return NULL;
	chunk->flags = is_large(ROUND_UP(size, UNIT_BYTES));
	chunk->serial = femur_map_new_serial();

	struct femur_heap_block *block = add(heap->ring.lower, chunk, chunk->base, chunk->size,
					     (struct femur_last_use){ 0 });

	if (!block) {
		femur_memory_destroy(chunk);
		return NULL;
	}
	heap->reserved += chunk->size;
	heap->reserved_peak = MAX(heap->reserved_peak, heap->reserved);
	return block;
}

enum femur_status femur_heap_take(struct femur_heap_block *block, size_t size)
{
	struct femur_heap *heap = block->heap;
	struct femur_allocation *chunk = block->allocation.whole;
	char *base = block->allocation.base;
	size_t room = ROUND_UP(size, UNIT_BYTES);

	remove_from_lists(block);
	if (room < block->room &&
	    add(block, chunk, base + room, block->room - room, block->last_use))
		block->room = room;
	block->taken = true;
	block->allocation = (struct femur_allocation){ .base = base,
						       .size = size,
						       .device = heap->device,
						       .owner = FEMUR_OWNER_POOL,
						       .mapped = chunk->mapped,
						       .whole = chunk };
	heap->used += size;

	enum femur_status status = femur_memory_publish(&block->allocation, heap->peers);

	if (status)
		femur_heap_give(block);
	else
		heap->used_peak = MAX(heap->used_peak, heap->used);
	return status;
}

/* Two free blocks become one if they adjoin, and the same streams could have either. */
static bool joins(const struct femur_heap_block *lower, const struct femur_heap_block *higher)
{
	return !lower->taken && !higher->taken &&
	       lower->allocation.whole == higher->allocation.whole &&
	       lower->last_use.stream == higher->last_use.stream &&
	       lower->last_use.point.queue == higher->last_use.point.queue;
}

static void absorb_higher(struct femur_heap_block *block)
{
	block->room += block->higher->room;
	block->last_use.point.position =
		MAX(block->last_use.point.position, block->higher->last_use.point.position);
	drop(block->higher);
}

/* Files a free block under its present state. One that is idle disturbs no pending one. */
static void file_free_block(struct femur_heap_block *block)
{
	if (femur_sync_point_passed(block->last_use.point))
		block->last_use = (struct femur_last_use){ 0 };
	if (joins(block, block->higher))
		absorb_higher(block);
	if (joins(block->lower, block)) {
		block = block->lower;
		absorb_higher(block);
	}
	remove_from_lists(block);
	add_to_lists(block);
}

void femur_heap_give(struct femur_heap_block *block)
{
	block->heap->used -= block->allocation.size;
	block->taken = false;
	file_free_block(block);
}

void femur_heap_retire(struct femur_heap *heap, bool poll)
{
	for (struct femur_heap_block *block = heap->pending, *next; block; block = next) {
		next = block->in_list.next;
		if ((poll ? femur_sync_point_poll : femur_sync_point_passed)(block->last_use.point))
			file_free_block(block);
	}
}

/* Drops the block, and its chunk if no other block of that is left. */
static void release(struct femur_heap_block *block)
{
	struct femur_allocation *chunk = block->allocation.whole;

	if (block->lower->allocation.whole != chunk && block->higher->allocation.whole != chunk) {
		block->heap->reserved -= chunk->size;
		femur_memory_destroy(chunk);
	}
	drop(block);
}

void femur_heap_trim(struct femur_heap *heap, size_t most, size_t least)
{
	for (struct femur_heap_block *block = heap->idle_chunks, *next;
	     block && heap->reserved > most; block = next) {
		next = block->in_list.next;
		if (heap->reserved - block->room >= least)
			release(block);
	}
}

void femur_heap_clear(struct femur_heap *heap)
{
	for (struct femur_heap_block *block = heap->ring.higher, *next; block != &heap->ring;
	     block = next) {
		next = block->higher;
		if (block->taken)
			femur_map_remove(block->allocation.base, FEMUR_OWNER_POOL);
		release(block);
	}
}

enum femur_status femur_heap_add_peers(struct femur_heap *heap, uint64_t devices)
{
	enum femur_status status = FEMUR_OK;

	for (struct femur_heap_block *block = heap->ring.higher; block != &heap->ring && !status;
	     block = block->higher) {
		if (block->taken)
			status = femur_memory_map_for(&block->allocation, devices);
	}
	if (!status)
		heap->peers |= devices;
	return status;
}
