/*
 * The allocations of graphs' memory nodes. A launch marks one as in use, which counts as a
 * reference. The graphs that allocate or free it hold the others. Each function takes the graphs'
 * lock itself.
 */
#ifndef FEMUR_GRAPH_ALLOCATION_H
#define FEMUR_GRAPH_ALLOCATION_H

#include "graph/user_object.h"
#include "memory/map.h"
#include "stream/stream.h"

struct femur_graph_allocation {
	struct femur_allocation *memory;
	struct femur_user_object *object; /* It counts the references. */
	atomic_bool in_use;
	uint64_t visit;			 /* This is scratch space for instantiation. */
	uint64_t allocated_by, freed_by; /* These are serials of graphs. */
};

/* The caller gets one reference. `peers` is a mask of further devices that must reach it. */
FEMUR_API enum femur_status
femur_graph_allocation_create(struct femur_device *device, size_t size, uint64_t peers,
			      struct femur_graph_allocation **out_allocation);
/* The caller gets one reference. Returns FEMUR_BAD_VALUE unless such an allocation starts there. */
FEMUR_API enum femur_status
femur_graph_allocation_find(const void *base, struct femur_graph_allocation **out_allocation);
FEMUR_API void femur_graph_allocation_release(struct femur_graph_allocation *allocation);

void femur_graph_allocation_set_in_use(struct femur_graph_allocation *allocation, bool in_use);
/* Ends a use from outside any graph: in the stream's order, or else after a wait. */
enum femur_status femur_graph_allocation_free(const void *base, struct femur_stream *stream);
/* Ends every use on an idle device. */
void femur_graph_allocations_reset(struct femur_device *device);

#endif
