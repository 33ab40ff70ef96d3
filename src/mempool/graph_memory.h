/*
 * The memory of graphs' allocation nodes. A few small allocations are cached, so that a program
 * that captures the same work again and again allocates nothing.
 */
#ifndef FEMUR_MEMPOOL_GRAPH_MEMORY_H
#define FEMUR_MEMPOOL_GRAPH_MEMORY_H

#include "mempool/state.h"

enum femur_status femur_graph_memory_take(struct femur_device *device, size_t size,
					  struct femur_allocation **out_memory);
/* Takes back memory that is idle. */
void femur_graph_memory_give(struct femur_allocation *memory);
/* Counts the memory as in use, or as no longer in use. */
void femur_graph_memory_count(const struct femur_allocation *memory, bool in_use);
/* Frees the cached allocations. Returns false if there were none. */
FEMUR_API bool femur_graph_memory_trim(const struct femur_device *device);

/* Returns the reserved memory, or else the used, after setting its peak to 0 if asked to. */
FEMUR_API struct femur_usage femur_graph_memory_usage(const struct femur_device *device,
						      bool reserved, bool reset_peak);

#endif
