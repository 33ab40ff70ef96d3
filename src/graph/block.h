/*
 * The memory of allocation nodes. A block has its pages from the making of its node, so that its
 * address never changes; a launch only marks it as in use, which counts as one reference. Graphs
 * that allocate or free it hold the others. Each function takes the graphs' lock itself.
 */
#ifndef FEMUR_GRAPH_BLOCK_H
#define FEMUR_GRAPH_BLOCK_H

#include "graph/object.h"
#include "memory/map.h"
#include "stream/stream.h"

struct femur_block {
	struct femur_allocation *allocation;
	struct femur_object *object;
	atomic_bool in_use;
	uint64_t allocated_by, freed_by; /* Serials of graphs. */
	struct femur_block *next_spare;
};

struct femur_gauge {
	size_t bytes, peak;
};

/* Of one device, under the graphs' lock. */
struct femur_block_gauges {
	struct femur_gauge used, reserved;
};

FEMUR_API struct femur_block_gauges *femur_block_gauges(const struct femur_device *device);

/* The caller gets one reference. `peers` is a mask of further devices that must reach the block. */
FEMUR_API enum femur_status femur_block_create(struct femur_device *device, size_t size,
					       uint64_t peers, struct femur_block **out_block);
/* The caller gets one reference. FEMUR_BAD_VALUE unless a block starts there. */
FEMUR_API enum femur_status femur_block_find(const void *base, struct femur_block **out_block);
FEMUR_API void femur_block_release(struct femur_block *block);

void femur_block_set_in_use(struct femur_block *block, bool in_use);
/* Ends a use from outside any graph: in the stream's order, or else after the device's work. */
FEMUR_API enum femur_status femur_block_free(const void *base, struct femur_stream *stream);

/* Frees the few small blocks that are kept for later nodes. False if there were none. */
FEMUR_API bool femur_blocks_trim(const struct femur_device *device);
/* Waits for the device, and ends every use on it. */
FEMUR_API void femur_blocks_reset(struct femur_device *device);

#endif
