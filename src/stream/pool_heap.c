#include "stream/pool_heap.h"

#include <stdlib.h>

#include "memory/memory.h"
#include "trace/checked.h"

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

#define PUSH(list, piece, links) \
	do { \
		(piece)->links = (struct femur_piece_links){ *(list), list }; \
		if (*(list)) \
			(*(list))->links.back = &(piece)->links.next; \
		*(list) = (piece); \
	} while (0)

#define UNLINK(piece, links) \
	do { \
		*(piece)->links.back = (piece)->links.next; \
		if ((piece)->links.next) \
			(piece)->links.next->links.back = (piece)->links.back; \
		(piece)->links.back = NULL; \
	} while (0)

/* A chunk keeps in its flags whether it is for large pieces. */
static void enlist(struct femur_piece *piece)
{
	const struct femur_allocation *chunk = piece->allocation.whole;
	struct femur_heap *heap = piece->heap;
	struct femur_piece **bin = &heap->bins[chunk->flags][bin_of(piece->room)];

	PUSH(bin, piece, in_bin);
	if (piece->last_use.queue)
		PUSH(&heap->pending, piece, in_list);
	else if (piece->room == chunk->size)
		PUSH(&heap->spare, piece, in_list);
}

static void delist(struct femur_piece *piece)
{
	if (piece->in_bin.back)
		UNLINK(piece, in_bin);
	if (piece->in_list.back)
		UNLINK(piece, in_list);
}

/* A free piece, next above `lower` in the ring. */
static struct femur_piece *add(struct femur_piece *lower, struct femur_allocation *chunk,
			       char *base, size_t room, struct femur_point last_use)
{
	struct femur_piece *piece = malloc(sizeof(*piece));

	if (!piece)
		return NULL;
	*piece = (struct femur_piece){ .allocation = { .base = base, .whole = chunk },
				       .heap = lower->heap,
				       .room = room,
				       .last_use = last_use,
				       .lower = lower,
				       .higher = lower->higher };
	lower->higher = lower->higher->lower = piece;
	enlist(piece);
	return piece;
}

static void drop(struct femur_piece *piece)
{
	delist(piece);
	piece->lower->higher = piece->higher;
	piece->higher->lower = piece->lower;
	free(piece);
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

struct femur_piece *femur_heap_find(struct femur_heap *heap, size_t size, femur_point_test *test,
				    struct femur_stream *stream)
{
	if (size > heap->reserved)
		return NULL;

	size_t room = ROUND_UP(size, UNIT_BYTES);

	for (unsigned bin = bin_of(room); bin <= bin_of(heap->reserved); bin++) {
		for (struct femur_piece *piece = heap->bins[is_large(room)][bin]; piece;
		     piece = piece->in_bin.next) {
			if (piece->room >= room && (femur_point_passed(&piece->last_use) ||
						    test(&piece->last_use, stream)))
				return piece;
		}
	}
	return NULL;
}

struct femur_piece *femur_heap_grow(struct femur_heap *heap, size_t size)
{
	const size_t step = femur_checker ? UNIT_BYTES : CHUNK_BYTES;
	size_t allowed = heap->limit - heap->reserved;
	struct femur_allocation *chunk;

	if (size > allowed ||
	    femur_memory_create(heap->device, FEMUR_MEMORY_DEVICE, FEMUR_OWNER_POOL,
				MIN(ROUND_UP(size, step), allowed), &chunk))
		return NULL;
	chunk->flags = is_large(ROUND_UP(size, UNIT_BYTES));
	chunk->serial = femur_map_new_serial();

	struct femur_piece *piece =
		add(heap->ring.lower, chunk, chunk->base, chunk->size, (struct femur_point){ 0 });

	if (!piece) {
		femur_memory_destroy(chunk);
		return NULL;
	}
	heap->reserved += chunk->size;
	heap->reserved_peak = MAX(heap->reserved_peak, heap->reserved);
	return piece;
}

enum femur_status femur_heap_take(struct femur_piece *piece, size_t size)
{
	struct femur_heap *heap = piece->heap;
	struct femur_allocation *chunk = piece->allocation.whole;
	char *base = piece->allocation.base;
	size_t room = ROUND_UP(size, UNIT_BYTES);

	delist(piece);
	if (room < piece->room &&
	    add(piece, chunk, base + room, piece->room - room, piece->last_use))
		piece->room = room;
	piece->taken = true;
	piece->allocation = (struct femur_allocation){ .base = base,
						       .size = size,
						       .device = heap->device,
						       .owner = FEMUR_OWNER_POOL,
						       .mapped = chunk->mapped,
						       .whole = chunk };
	heap->used += size;

	enum femur_status status = femur_memory_publish(&piece->allocation, heap->peers);

	if (status)
		femur_heap_give(piece);
	else
		heap->used_peak = MAX(heap->used_peak, heap->used);
	return status;
}

/* Two free pieces become one if they adjoin, and the same streams could have either. */
static bool joins(const struct femur_piece *lower, const struct femur_piece *higher)
{
	return !lower->taken && !higher->taken &&
	       lower->allocation.whole == higher->allocation.whole &&
	       lower->last_use.stream == higher->last_use.stream &&
	       lower->last_use.queue == higher->last_use.queue;
}

static void absorb_higher(struct femur_piece *piece)
{
	piece->room += piece->higher->room;
	piece->last_use.position = MAX(piece->last_use.position, piece->higher->last_use.position);
	drop(piece->higher);
}

/* Files a free piece under its present state. One that is idle disturbs no pending one. */
static void settle(struct femur_piece *piece)
{
	if (femur_point_passed(&piece->last_use))
		piece->last_use = (struct femur_point){ 0 };
	if (joins(piece, piece->higher))
		absorb_higher(piece);
	if (joins(piece->lower, piece)) {
		piece = piece->lower;
		absorb_higher(piece);
	}
	delist(piece);
	enlist(piece);
}

void femur_heap_give(struct femur_piece *piece)
{
	piece->heap->used -= piece->allocation.size;
	piece->taken = false;
	settle(piece);
}

void femur_heap_sweep(struct femur_heap *heap, bool poll)
{
	for (struct femur_piece *piece = heap->pending, *next; piece; piece = next) {
		next = piece->in_list.next;
		if (poll && !femur_point_passed(&piece->last_use))
			femur_queue_poll(piece->last_use.queue);
		if (femur_point_passed(&piece->last_use))
			settle(piece);
	}
}

/* Drops the piece, and its chunk if no other piece of that is left. */
static void release(struct femur_piece *piece)
{
	struct femur_allocation *chunk = piece->allocation.whole;

	if (piece->lower->allocation.whole != chunk && piece->higher->allocation.whole != chunk) {
		piece->heap->reserved -= chunk->size;
		femur_memory_destroy(chunk);
	}
	drop(piece);
}

void femur_heap_trim(struct femur_heap *heap, size_t most, size_t least)
{
	for (struct femur_piece *piece = heap->spare, *next; piece && heap->reserved > most;
	     piece = next) {
		next = piece->in_list.next;
		if (heap->reserved - piece->room >= least)
			release(piece);
	}
}

void femur_heap_clear(struct femur_heap *heap)
{
	for (struct femur_piece *piece = heap->ring.higher, *next; piece != &heap->ring;
	     piece = next) {
		next = piece->higher;
		if (piece->taken)
			femur_map_remove(piece->allocation.base, FEMUR_OWNER_POOL);
		release(piece);
	}
}

enum femur_status femur_heap_add_peers(struct femur_heap *heap, uint64_t devices)
{
	enum femur_status status = FEMUR_OK;

	for (struct femur_piece *piece = heap->ring.higher; piece != &heap->ring && !status;
	     piece = piece->higher) {
		if (piece->taken)
			status = femur_memory_map_for(&piece->allocation, devices);
	}
	if (!status)
		heap->peers |= devices;
	return status;
}
