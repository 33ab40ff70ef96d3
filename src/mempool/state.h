/* What each device keeps about its stream-ordered pools, and about the memory of graph nodes. */
#ifndef FEMUR_MEMPOOL_STATE_H
#define FEMUR_MEMPOOL_STATE_H

#include "memory/map.h"

#define FEMUR_CACHED_GRAPH_ALLOCATIONS 64

struct femur_usage {
	size_t bytes, peak;
};

struct femur_mempool_state {
	/* Guards all of this, and every pool's state. Nobody waits for the GPU while holding it. */
	struct femur_mutex lock;
	struct femur_pool_state *states;
	struct femur_pool *_Atomic default_pool, *_Atomic current;

	/* The bytes that launches of graphs have left allocated, and those that nodes can use. */
	struct femur_usage graph_used, graph_reserved;
	size_t graph_cache_count, graph_cache_bytes;
	struct femur_allocation *graph_cache[FEMUR_CACHED_GRAPH_ALLOCATIONS];
};

#endif
