/*
 * The memory of graphs' allocation nodes. Its address is fixed when the node is made. Where ROCr
 * has virtual memory, a large allocation is only that address, and each launch puts pages under it
 * that all graphs of the device share. Any other has its pages for good. A few of those are cached,
 * so that a program that captures the same work again and again allocates nothing.
 */
#ifndef FEMUR_MEMPOOL_GRAPH_MEMORY_H
#define FEMUR_MEMPOOL_GRAPH_MEMORY_H

#include "mempool/graph_pages.h"

/* `peers` is a mask of further devices that must reach the memory. */
enum femur_status femur_graph_memory_take(struct femur_device *device, size_t size, uint64_t peers,
					  struct femur_allocation **out_memory);
/* Takes back memory that is idle. */
void femur_graph_memory_give(struct femur_allocation *memory);
/* Counts the memory as in use, or as no longer in use. */
void femur_graph_memory_count(const struct femur_allocation *memory, bool in_use);

/*
 * Puts pages under the allocations, by the time that the stream's next work starts. If this
 * succeeds, the caller submits the launch and then says where that ends.
 */
enum femur_status femur_graph_memory_place(struct femur_placement *placement);
void femur_graph_memory_launched(struct femur_placement *placement, struct femur_sync_point end);
/* Lets others have the pages of an allocation that the program frees from outside any graph. */
void femur_graph_memory_release(struct femur_allocation *memory, struct femur_last_use last_use);

/* Adds the points at which pages that no allocation holds become idle. */
void femur_graph_memory_list_pending(const struct femur_device *device, femur_sync_points *points);
/* Frees what is idle. Returns false if there was nothing. */
FEMUR_API bool femur_graph_memory_trim(const struct femur_device *device);

/* Returns the reserved memory, or else the used, after setting its peak to 0 if asked to. */
FEMUR_API struct femur_usage femur_graph_memory_usage(const struct femur_device *device,
						      bool reserved, bool reset_peak);

#endif
