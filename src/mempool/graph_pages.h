/*
 * Movable allocations, which are only addresses, and the physical pages that launches of graphs map
 * under them. graph_memory.h describes the operations, and calls these under its lock.
 */
#ifndef FEMUR_MEMPOOL_GRAPH_PAGES_H
#define FEMUR_MEMPOOL_GRAPH_PAGES_H

#include "memory/heap.h"
#include "mempool/state.h"
#include "queue/wait.h"
#include "stream/stream.h"

/* A node that allocates or frees. */
struct femur_memory_step {
	struct femur_allocation *memory;
	bool frees;
	bool temporary; /* A later step frees it. */
	/* A step follows all the work before another if each of these numbers is at least the
	 * other's. */
	const uint32_t *clock;
};

/* One launch's use of pages. The caller sets the first four fields. */
struct femur_placement {
	const struct femur_memory_step *steps;
	size_t step_count, clock_length;
	struct femur_stream *stream;
	struct femur_graph_pages *claimed;
};

enum femur_status femur_movable_create(struct femur_device *device, size_t size, uint64_t peers,
				       struct femur_allocation **out_memory);
void femur_movable_release(struct femur_allocation *memory, struct femur_last_use last_use);
void femur_movable_destroy(struct femur_allocation *memory);

enum femur_status femur_graph_pages_place(struct femur_placement *placement);
void femur_graph_pages_launched(struct femur_placement *placement, struct femur_sync_point end);
void femur_graph_pages_list_pending(const struct femur_device *device, femur_sync_points *points);
/*
 * Frees idle pages, and returns false if there were none. With `only_unmapped`, it keeps those that
 * lie under an allocation, and enough others to fill the cache.
 */
bool femur_graph_pages_trim(const struct femur_device *device, bool only_unmapped);

#endif
