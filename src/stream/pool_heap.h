/*
 * The memory of one pool: chunks from ROCr, cut into pieces. A piece that was freed remembers the
 * work that may still be using it. The caller locks.
 */
#ifndef FEMUR_STREAM_POOL_HEAP_H
#define FEMUR_STREAM_POOL_HEAP_H

#include "memory/map.h"
#include "stream/stream.h"

/* Four to each power of two. */
#define FEMUR_HEAP_BINS 192

/* A point in a stream's work, at which a fence stands. Without a queue, one that is long past. */
struct femur_point {
	struct femur_queue *queue;
	uint64_t position;
	uint64_t stream; /* Its id. */
};

struct femur_piece_links {
	struct femur_piece *next, **back;
};

struct femur_piece {
	struct femur_allocation allocation; /* In the address map while the program has it. */
	struct femur_heap *heap;
	size_t room;
	bool taken;
	struct femur_point last_use;
	struct femur_piece *lower, *higher; /* In a ring of all, with each chunk's in order. */
	/* While it is free: in its bin, and in the heap's `pending` or `spare` if it is such. */
	struct femur_piece_links in_bin, in_list;
};

struct femur_heap {
	struct femur_device *device;
	size_t limit;
	uint64_t peers; /* The devices that the pool grants access. */
	size_t used, used_peak, reserved, reserved_peak;
	struct femur_piece ring;
	struct femur_piece *pending; /* Free, but not known to be idle at the last sweep. */
	struct femur_piece *spare;   /* Idle, and a whole chunk. */
	/* Free pieces by size. Small ones have chunks of their own, so as not to pin large ones. */
	struct femur_piece *bins[2][FEMUR_HEAP_BINS];
};

typedef bool femur_point_test(const struct femur_point *point, struct femur_stream *stream);

static inline bool femur_point_passed(const struct femur_point *point)
{
	return !point->queue || point->position <= point->queue->completed;
}

void femur_heap_start(struct femur_heap *heap, struct femur_device *device, size_t limit);

/* A free piece with room for `size` whose last use has passed, or passes the test. Or NULL. */
struct femur_piece *femur_heap_find(struct femur_heap *heap, size_t size, femur_point_test *test,
				    struct femur_stream *stream);
/* A new chunk, as one free piece. Or NULL. */
struct femur_piece *femur_heap_grow(struct femur_heap *heap, size_t size);
/* Makes an allocation of the start of a free piece. */
enum femur_status femur_heap_take(struct femur_piece *piece, size_t size);
/* Frees a piece that has left the address map. */
void femur_heap_give(struct femur_piece *piece);

/* Finds the pending pieces whose last use has passed; with `poll`, by asking the GPU. */
void femur_heap_sweep(struct femur_heap *heap, bool poll);
/* Releases idle chunks while more than `most` is reserved and at least `least` would remain. */
void femur_heap_trim(struct femur_heap *heap, size_t most, size_t least);
/* Releases everything, allocations included. */
void femur_heap_clear(struct femur_heap *heap);

enum femur_status femur_heap_add_peers(struct femur_heap *heap, uint64_t devices);

#endif
