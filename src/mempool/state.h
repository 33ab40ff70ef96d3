/* What each device keeps about its stream-ordered pools, and about the memory of graph nodes. */
#ifndef FEMUR_MEMPOOL_STATE_H
#define FEMUR_MEMPOOL_STATE_H

#include <sys/queue.h>

#include "memory/map.h"

#define FEMUR_CACHED_GRAPH_ALLOCATIONS 64
#define FEMUR_CACHED_GRAPH_BYTES MIB(64)

struct femur_usage {
	size_t bytes, peak;
};

static inline void femur_usage_count(struct femur_usage *usage, size_t bytes, bool adds)
{
	usage->bytes += adds ? bytes : -bytes;
	if (adds)
		usage->peak = MAX(usage->peak, usage->bytes);
}

struct femur_mempool_state {
	/* Guards the pools and their states. Nobody waits for the GPU while holding it. */
	struct femur_mutex lock;
	/* All pools, and those of them that may have memory to release when the host has waited. */
	LIST_HEAD(, femur_pool_state) states, trim_due;
	/* These are indexed by whether the pool is of managed memory. */
	struct femur_pool *_Atomic default_pool[2], *_Atomic current[2];

	/* The lock in graph_memory.c guards the rest. */
	struct femur_usage graph_used;	   /* What launches of graphs have left allocated. */
	struct femur_usage graph_reserved; /* All that the device holds for graphs. */
	LIST_HEAD(, femur_graph_pages) free_graph_pages;
	size_t graph_cache_count, graph_cache_bytes;
	struct femur_allocation *graph_cache[FEMUR_CACHED_GRAPH_ALLOCATIONS];
};

#endif
