/*
 * How the nodes of a graph are spread over streams, so that a node waits only for those that it
 * depends on. Each such stream is a lane. A segment is a run of nodes on one lane, which may begin
 * by waiting for segments of other lanes. A chain of nodes is one segment.
 */
#ifndef FEMUR_GRAPH_SCHEDULE_H
#define FEMUR_GRAPH_SCHEDULE_H

#include "graph/order.h"
#include "mempool/graph_memory.h"

/* A graph that is wider than this, or than a device has queues, has nodes that share a lane. */
#define FEMUR_MAX_LANES 64

struct femur_segment {
	uint32_t lane;
	uint32_t first_step, end_step;
	uint32_t first_wait, end_wait;
	bool awaited;
};

/* A node that asks something of a device. */
struct femur_step {
	uint32_t node;	/* Its index in the graph's order. */
	uint32_t group; /* Neighbors on a lane that have the same group may run side by side. */
};

struct femur_schedule {
	/* Segments are submitted in this order. Lane 0 has the first and the last of them. */
	FEMUR_VECTOR(struct femur_segment) segments;
	struct femur_step *steps;
	uint32_t step_count;
	FEMUR_VECTOR(uint32_t) waits; /* Each is the index of a segment. */
	/* The nodes that allocate and free. A free is left out if a later node takes its memory. */
	FEMUR_VECTOR(struct femur_memory_step) memory_steps;
	uint32_t *memory_clocks;
	/* The device of each lane. It is NULL if no node of the graph needs a particular one. */
	FEMUR_VECTOR(struct femur_device *) lanes;
};

/* The order must be the last one that was made of its graph. The schedule starts as zeros. */
enum femur_status femur_schedule_make(const femur_order *order, struct femur_schedule *schedule);
void femur_schedule_free(struct femur_schedule *schedule);

#endif
