#include "memory/heap.h"

#include <stdlib.h>

#include "memory/block.h"
#include "queue/queue.h"
#include "tool/tool.h"

#define UNIT_LOG 8
#define LARGEST_BYTES ((size_t)1 << (FEMUR_HEAP_BINS / 4 + UNIT_LOG - 1))
/* A search looks at no more blocks of one bin, so that thousands of frees do not slow it. */
#define CANDIDATES 64

/* What a chunk is for. It keeps this in its flags. */
enum use {
	SMALL_BLOCKS, /* They have chunks of their own, so that they keep no large one. */
	LARGE_BLOCKS,
	LONE_BLOCK,
};

static enum use use_for(size_t size)
{
	return size >= FEMUR_HEAP_LONE_BYTES ? LONE_BLOCK
	       : size > FEMUR_HEAP_STEP / 2  ? LARGE_BLOCKS
					     : SMALL_BLOCKS;
}

static size_t room_for(size_t size)
{
	return ROUND_UP(size, use_for(size) && !femur_tools.need_separate_allocations
				      ? FEMUR_PAGE_BYTES
				      : 1 << UNIT_LOG);
}

/* The position of the leading bit, and the two bits after it. */
static unsigned bin_of(size_t room)
{
	unsigned log = 63 - __builtin_clzll(room);

	return 4 * (log - UNIT_LOG) + (room >> (log - 2) & 3);
}

static bool is_whole_chunk(const struct femur_heap_block *block)
{
	return block->room == block->allocation.whole->size;
}

/* Returns NULL if memory ran out. */
static struct femur_heap_list *pending_on(struct femur_heap *heap, struct femur_queue *queue)
{
	struct femur_heap_pending *pending = heap->pending;

	while (pending && pending->queue != queue)
		pending = pending->next;
	if (!pending && (pending = malloc(sizeof(*pending)))) {
		*pending = (struct femur_heap_pending){ .queue = queue, .next = heap->pending };
		TAILQ_INIT(&pending->blocks);
		heap->pending = pending;
	}
	return pending ? &pending->blocks : NULL;
}

/* A pending block's list must exist. The block goes to its end, or else behind `neighbor`. */
static void add_to_lists(struct femur_heap_block *block, struct femur_heap_block *neighbor)
{
	struct femur_heap *heap = block->heap;
	struct femur_queue *queue = block->last_use.point.queue;
	const unsigned bin = bin_of(block->room);

	LIST_INSERT_HEAD(&heap->bins[!!queue][!!block->allocation.whole->flags][bin], block,
			 in_bin);
	heap->filled_bins[bin / 64] |= UINT64_C(1) << bin % 64;
	block->list = queue		      ? pending_on(heap, queue)
		      : is_whole_chunk(block) ? &heap->idle_chunks
					      : NULL;
	if (queue && neighbor)
		TAILQ_INSERT_AFTER(block->list, neighbor, block, in_list);
	else if (block->list)
		TAILQ_INSERT_TAIL(block->list, block, in_list);
}

static void remove_from_lists(struct femur_heap_block *block)
{
	if (block->in_bin.le_prev)
		LIST_REMOVE(block, in_bin);
	if (block->list)
		TAILQ_REMOVE(block->list, block, in_list);
	block->in_bin.le_prev = NULL;
	block->list = NULL;
}

/* Makes a free block next above `lower` in the ring. Within one chunk, it has the same last use. */
static struct femur_heap_block *add(struct femur_heap_block *lower, struct femur_allocation *chunk,
				    char *base, size_t room)
{
	struct femur_heap_block *block = malloc(sizeof(*block));

	if (!block)
		return NULL;
	*block = (struct femur_heap_block){ .allocation = { .base = base, .whole = chunk },
					    .heap = lower->heap,
					    .room = room,
					    .lower = lower,
					    .higher = lower->higher };
	if (lower->allocation.whole == chunk)
		block->last_use = lower->last_use;
	lower->higher = lower->higher->lower = block;
	add_to_lists(block, lower);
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
		.limit = ROUND_UP(MIN(limit, LARGEST_BYTES), 1 << UNIT_LOG),
		.ring = { .heap = heap,
			  .taken = true,
			  .lower = &heap->ring,
			  .higher = &heap->ring },
	};
	TAILQ_INIT(&heap->idle_chunks);
}

/* What a lone block of that size would leave unused of its chunk, beyond the usual 1/32. */
static size_t excess_of(const struct femur_heap_block *block, size_t size)
{
	const size_t usual = size + size / 32;

	return block->allocation.whole->flags == LONE_BLOCK ? block->room - MIN(block->room, usual)
							    : 0;
}

/* A chunk goes back to ROCr only as a whole, so lone blocks may together waste 1% of the device. */
static bool suits(const struct femur_heap_block *block, const struct femur_heap_request *request)
{
	const struct femur_heap *heap = block->heap;

	if (!request->wasteful && block->allocation.whole->flags == LONE_BLOCK &&
	    (!is_whole_chunk(block) || use_for(request->size) != LONE_BLOCK ||
	     heap->excess + excess_of(block, request->size) >
		     heap->device->info.memory_bytes / 100))
		return false;
	return femur_sync_point_passed(block->last_use.point) ||
	       (request->accepts && request->accepts(&block->last_use, request->data));
}

/* Returns the first bin from this one on that has a block of any kind, or FEMUR_HEAP_BINS. */
static unsigned next_filled_bin(struct femur_heap *heap, unsigned bin)
{
	while (bin < FEMUR_HEAP_BINS) {
		const uint64_t bits = heap->filled_bins[bin / 64] >> bin % 64;

		if (!bits) {
			bin = ROUND_UP(bin + 1, 64);
			continue;
		}
		bin += __builtin_ctzll(bits);
		for (int kind = 0; kind < 4; kind++) {
			if (!LIST_EMPTY(&heap->bins[kind / 2][kind % 2][bin]))
				return bin;
		}
		heap->filled_bins[bin / 64] &= ~(UINT64_C(1) << bin % 64);
	}
	return FEMUR_HEAP_BINS;
}

/* Of the first bin that has any, this takes the block that fits best. */
struct femur_heap_block *femur_heap_find(struct femur_heap *heap,
					 const struct femur_heap_request *request)
{
	if (request->size > heap->reserved)
		return NULL;

	const size_t room = room_for(request->size);
	const bool large = use_for(request->size);
	struct femur_heap_block *best = NULL;

	for (unsigned bin = bin_of(room);
	     !best && (bin = next_filled_bin(heap, bin)) < FEMUR_HEAP_BINS; bin++) {
		for (int pending = !!request->accepts; pending >= 0; pending--) {
			struct femur_heap_block *block =
				LIST_FIRST(&heap->bins[pending][large][bin]);

			for (int seen = 0; block && (seen < CANDIDATES || request->wasteful);
			     seen++) {
				if (block->room >= room && (!best || block->room < best->room) &&
				    suits(block, request))
					best = block;
				if (best && best->room == room)
					return best;
				block = LIST_NEXT(block, in_bin);
			}
		}
	}
	return best;
}

/*
 * A heap that is still small takes the least that it can. A larger one takes more than one step,
 * because ROCr would keep such chunks after their release, where other processes cannot have them.
 * It takes the smallest chunk in which blocks of this size waste at most 1/8, since a large chunk
 * with blocks of many sizes is seldom released. If the heap last grew for the same size, the waste
 * must be at most 1/512, and the chunk may be twice as large.
 */
static size_t chunk_bytes_for(const struct femur_heap *heap, size_t room)
{
	const bool repeated = room == heap->last_growth && room < FEMUR_HEAP_LONE_BYTES;
	const size_t share = repeated ? 512 : 8, most = heap->reserved / (repeated ? 4 : 8);
	size_t bytes = ROUND_UP(room, FEMUR_HEAP_STEP);

	if (heap->reserved < FEMUR_HEAP_LONE_BYTES)
		return bytes;
	while (bytes == FEMUR_HEAP_STEP || (bytes % room > bytes / share && bytes < most))
		bytes = MAX(bytes + FEMUR_HEAP_STEP,
			    ROUND_UP((bytes / room + 1) * room, FEMUR_HEAP_STEP));
	return bytes;
}

struct femur_heap_block *femur_heap_grow(struct femur_heap *heap, size_t size)
{
	const size_t allowed = heap->limit - heap->reserved;
	struct femur_allocation *chunk;

	if (size > allowed)
		return NULL;

	const size_t room = room_for(size);
	const size_t least =
		MIN(femur_tools.need_separate_allocations ? room : ROUND_UP(room, FEMUR_HEAP_STEP),
		    allowed);
	size_t bytes = femur_tools.need_separate_allocations
			       ? least
			       : MIN(chunk_bytes_for(heap, room), allowed);

	/* On a device that is nearly full, the largest chunk that fits still wastes the least. */
	while (femur_memory_create(heap->device, heap->kind, FEMUR_OWNER_POOL, bytes, &chunk)) {
		if (bytes == least)
			return NULL;
		bytes = MAX(least, ROUND_UP(bytes / 2 / room * room, FEMUR_HEAP_STEP));
	}
	heap->last_growth = room;
	chunk->flags = use_for(size);
	chunk->serial = femur_map_new_serial(heap->device);

	struct femur_heap_block *block = add(heap->ring.lower, chunk, chunk->base, chunk->size);

	if (!block) {
		femur_memory_destroy(chunk);
		return NULL;
	}
	heap->reserved += chunk->size;
	heap->reserved_peak = MAX(heap->reserved_peak, heap->reserved);
	return block;
}

enum femur_status femur_heap_take(struct femur_heap_block *block, size_t size,
				  enum femur_memory_owner owner)
{
	struct femur_heap *heap = block->heap;
	struct femur_allocation *chunk = block->allocation.whole;
	char *base = block->allocation.base;
	const size_t room = room_for(size);
	/* The rest of a lone block's chunk is worth splitting off only if it is most of it. */
	const bool splits = room < (chunk->flags == LONE_BLOCK ? block->room / 2 : block->room);

	if (splits && add(block, chunk, base + room, block->room - room))
		block->room = room;
	remove_from_lists(block);
	block->taken = true;
	block->allocation = (struct femur_allocation){ .base = base,
						       .size = size,
						       .device = heap->device,
						       .kind = heap->kind,
						       .owner = owner,
						       .mapped = chunk->mapped,
						       .whole = chunk };
	heap->used += size;
	heap->excess += excess_of(block, size);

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
	if (joins(block, block->higher))
		absorb_higher(block);
	if (joins(block->lower, block)) {
		block = block->lower;
		absorb_higher(block);
	}
	remove_from_lists(block);
	add_to_lists(block, NULL);
}

enum femur_status femur_heap_give(struct femur_heap_block *block)
{
	struct femur_heap *heap = block->heap;

	if (femur_sync_point_passed(block->last_use.point))
		block->last_use = (struct femur_last_use){ 0 };
	else if (!pending_on(heap, block->last_use.point.queue))
		return FEMUR_NO_MEMORY;
	heap->used -= block->allocation.size;
	heap->excess -= excess_of(block, block->allocation.size);
	block->taken = false;
	file_free_block(block);
	return FEMUR_OK;
}

void femur_heap_retire(struct femur_heap *heap, bool poll)
{
	for (struct femur_heap_pending **link = &heap->pending, *pending; (pending = *link);) {
		struct femur_heap_block *block;

		while ((block = TAILQ_FIRST(&pending->blocks)) &&
		       (poll ? femur_sync_point_poll
			     : femur_sync_point_passed)(block->last_use.point)) {
			remove_from_lists(block);
			block->last_use = (struct femur_last_use){ 0 };
			file_free_block(block);
		}
		if (block) {
			link = &pending->next;
		} else {
			*link = pending->next;
			free(pending);
		}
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
	for (struct femur_heap_block *block = TAILQ_FIRST(&heap->idle_chunks), *next;
	     block && heap->reserved > most; block = next) {
		next = TAILQ_NEXT(block, in_list);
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
			femur_map_remove(block->allocation.base, block->allocation.owner);
		release(block);
	}
	femur_heap_retire(heap, false);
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
