/*
 * A heap gets chunks of device memory from ROCr and cuts them into blocks. A block that was freed
 * remembers the work that may still be using it. The caller locks.
 */
#ifndef FEMUR_MEMORY_HEAP_H
#define FEMUR_MEMORY_HEAP_H

#include <sys/queue.h>

#include "memory/map.h"
#include "queue/fence.h"

/* ROCr rounds device memory up to this, and packs smaller allocations into blocks of this size. */
#define FEMUR_HEAP_STEP MIB(2)
/* From this size on, that rounding wastes at most 1/32. Such a block gets a chunk to itself. */
#define FEMUR_HEAP_LONE_BYTES (32 * FEMUR_HEAP_STEP)
/* There are four for each power of two from 256 bytes on. */
#define FEMUR_HEAP_BINS 136

/* Where a stream freed a block. A fence stands at that point. */
struct femur_last_use {
	struct femur_sync_point point;
	uint64_t stream; /* The stream's id. */
};

struct femur_heap_block {
	struct femur_allocation allocation; /* It is in the address map while the block is taken. */
	struct femur_heap *heap;
	size_t room;
	bool taken;
	struct femur_last_use last_use;
	struct femur_heap_block *lower,
		*higher; /* A ring of all blocks, with each chunk's in order. */
	/* A free block is in a bin. It is also in a list if it is pending, or an idle chunk. */
	LIST_ENTRY(femur_heap_block) in_bin;
	TAILQ_ENTRY(femur_heap_block) in_list;
	struct femur_heap_list *list;
};

TAILQ_HEAD(femur_heap_list, femur_heap_block);

/* The free blocks whose last use is on one queue and was not known to be over, the oldest first. */
struct femur_heap_pending {
	struct femur_heap_list blocks;
	struct femur_queue *queue;
	struct femur_heap_pending *next;
};

struct femur_heap {
	struct femur_device *device;
	/* This is device memory, unless the heap's owner changes it before the first allocation. */
	enum femur_memory_kind kind;
	size_t limit;
	uint64_t peers; /* The devices that the heap grants access. */
	size_t used, used_peak, reserved, reserved_peak;
	size_t excess; /* How much larger the chunks of lone blocks are than those blocks need. */
	size_t last_growth; /* The room of the block for which the newest chunk was made. */
	struct femur_heap_block ring;
	struct femur_heap_pending *pending;
	struct femur_heap_list idle_chunks;
	/* Indexed by whether a block is pending, and whether its chunk is for large blocks. */
	LIST_HEAD(, femur_heap_block) bins[2][2][FEMUR_HEAP_BINS];
	/* A bin that has a block has its bit set. A search clears those of empty bins. */
	uint64_t filled_bins[DIVIDE_UP(FEMUR_HEAP_BINS, 64)];
};

/* What a block is wanted for. */
struct femur_heap_request {
	size_t size;
	/* Unless this is NULL, a pending block will do if it passes this test. */
	bool (*accepts)(const struct femur_last_use *last_use, void *data);
	void *data;
	bool wasteful; /* The block may keep a much larger chunk from being released. */
};

void femur_heap_start(struct femur_heap *heap, struct femur_device *device, size_t limit);

/* Both return a free block, or NULL. The second one's is a new chunk. */
struct femur_heap_block *femur_heap_find(struct femur_heap *heap,
					 const struct femur_heap_request *request);
struct femur_heap_block *femur_heap_grow(struct femur_heap *heap, size_t size);
/* Makes an allocation of the start of a free block. */
enum femur_status femur_heap_take(struct femur_heap_block *block, size_t size,
				  enum femur_memory_owner owner);
/* Frees a block that has left the address map. It fails only for a pending one, and then keeps it.
 */
enum femur_status femur_heap_give(struct femur_heap_block *block);

/* Finds the pending blocks whose last use has passed; with `poll`, by asking the GPU. */
void femur_heap_retire(struct femur_heap *heap, bool poll);
/* Releases idle chunks while more than `most` is reserved and at least `least` would remain. */
void femur_heap_trim(struct femur_heap *heap, size_t most, size_t least);
/* Releases everything, allocations included. */
void femur_heap_clear(struct femur_heap *heap);

enum femur_status femur_heap_add_peers(struct femur_heap *heap, uint64_t devices);

#endif
