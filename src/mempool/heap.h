/*
 * The memory of one pool: chunks from ROCr, cut into blocks. A block that was freed remembers the
 * work that may still be using it. The caller locks.
 */
#ifndef FEMUR_MEMPOOL_HEAP_H
#define FEMUR_MEMPOOL_HEAP_H

#include "memory/map.h"
#include "stream/stream.h"

/* Four to each power of two. */
#define FEMUR_HEAP_BINS 192

/* Where a stream freed a block. A fence stands at that point. */
struct femur_last_use {
	struct femur_sync_point point;
	uint64_t stream; /* The stream's id. */
};

struct femur_heap_links {
	struct femur_heap_block *next, **back;
};

struct femur_heap_block {
	struct femur_allocation allocation; /* In the address map while the program has it. */
	struct femur_heap *heap;
	size_t room;
	bool taken;
	struct femur_last_use last_use;
	struct femur_heap_block *lower, *higher; /* In a ring of all, with each chunk's in order. */
	/* While it is free: in its bin, and in the heap's `pending` or `spare` if it is such. */
	struct femur_heap_links in_bin, in_list;
};

struct femur_heap {
	struct femur_device *device;
	size_t limit;
	uint64_t peers; /* The devices that the pool grants access. */
	size_t used, used_peak, reserved, reserved_peak;
	struct femur_heap_block ring;
	struct femur_heap_block *pending; /* Free, but not known to be idle at the last sweep. */
	struct femur_heap_block *idle_chunks; /* Idle, and a whole chunk. */
	/* Free blocks by size. Small ones have chunks of their own, so as not to pin large ones. */
	struct femur_heap_block *bins[2][FEMUR_HEAP_BINS];
};

typedef bool femur_last_use_test(const struct femur_last_use *point, struct femur_stream *stream);

void femur_heap_start(struct femur_heap *heap, struct femur_device *device, size_t limit);

/* A free block with room for `size` whose last use has passed, or passes the test. Or NULL. */
struct femur_heap_block *femur_heap_find(struct femur_heap *heap, size_t size,
					 femur_last_use_test *test, struct femur_stream *stream);
/* A new chunk, as one free block. Or NULL. */
struct femur_heap_block *femur_heap_grow(struct femur_heap *heap, size_t size);
/* Makes an allocation of the start of a free block. */
enum femur_status femur_heap_take(struct femur_heap_block *block, size_t size);
/* Frees a block that has left the address map. */
void femur_heap_give(struct femur_heap_block *block);

/* Finds the pending blocks whose last use has passed; with `poll`, by asking the GPU. */
void femur_heap_retire(struct femur_heap *heap, bool poll);
/* Releases idle chunks while more than `most` is reserved and at least `least` would remain. */
void femur_heap_trim(struct femur_heap *heap, size_t most, size_t least);
/* Releases everything, allocations included. */
void femur_heap_clear(struct femur_heap *heap);

enum femur_status femur_heap_add_peers(struct femur_heap *heap, uint64_t devices);

#endif
