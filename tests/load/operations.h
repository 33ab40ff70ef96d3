/*
 * The soak's operations. Each stirs a key into its worker's word on the GPU, by a way of its own,
 * and the host does the same to its copy. One wrong step makes the two differ from then on.
 */
#ifndef TESTS_LOAD_OPERATIONS_H
#define TESTS_LOAD_OPERATIONS_H

#include "kernels.h"

struct worker {
	int device, neighbour;
	uint64_t random, expected;
	hipStream_t stream, far_stream; /* The second is on the neighbour. */
	hipEvent_t there, back;
	hipGraphExec_t graph;
	struct chain *chain;
	uint64_t *buffer, *far_buffer, *pinned;
	uint64_t *on_host; /* For copies that are too large to travel as a kernel's arguments. */
};

/* Each is for the worker's own thread. All end the process if a call fails or a result is wrong. */
void worker_start(struct worker *worker, int device, int neighbour, uint64_t seed);
void worker_operate(struct worker *worker);
/* Waits for its work, and compares. */
struct chain worker_verify(struct worker *worker);

#endif
