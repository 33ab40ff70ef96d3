/*
 * One lock guards every graph, node, capture, user object and allocation of a node. Launching an
 * executable graph does not hold it, and it is never held across a wait for the device's work. A
 * thread may take it again while holding it.
 */
#ifndef FEMUR_GRAPH_LOCK_H
#define FEMUR_GRAPH_LOCK_H

#include "queue/fence.h"

/* A function that must not run under the lock. Its owner provides this struct. */
struct femur_deferred_call {
	void (*run)(struct femur_deferred_call *call);
	struct femur_deferred_call *next;
};

FEMUR_API void femur_graphs_lock(void);
/* The outermost unlock then makes the deferred calls. */
FEMUR_API void femur_graphs_unlock(void);

/* The caller of these two holds the lock. */
void femur_graphs_defer(struct femur_deferred_call *call);
/* Returns a number that it has never returned before, and that is not 0. */
uint64_t femur_graphs_serial(void);

/* Calls the function once the fence is signaled, which may be now, and releases the fence. */
void femur_graphs_after(struct femur_fence *fence, void (*function)(void *data), void *data);

#endif
