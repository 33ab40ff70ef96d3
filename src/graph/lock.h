/*
 * One lock guards every graph, node, capture, shared object and block. Launching an executable
 * graph does not hold it, and it is never held across a wait for the device's work. A thread may
 * take it again; that of an executable graph comes first.
 */
#ifndef FEMUR_GRAPH_LOCK_H
#define FEMUR_GRAPH_LOCK_H

#include "device/fence.h"

/* A function that must not run under the lock. Its owner provides the memory. */
struct femur_chore {
	void (*run)(struct femur_chore *chore);
	struct femur_chore *next;
};

/* Of captures that are under way. While it is 0, no call on a stream needs the lock. */
extern FEMUR_API atomic_uint femur_recording_count;

FEMUR_API void femur_graphs_lock(void);
bool femur_graphs_try_lock(void);
/* The outermost one then runs the chores. */
FEMUR_API void femur_graphs_unlock(void);

/* These two are for the holder of the lock. */
void femur_graphs_defer(struct femur_chore *chore);
/* A number that was never given before, and is not 0. */
uint64_t femur_graphs_serial(void);

/* Calls the function once the fence has fired, which may be now, and releases the fence. */
void femur_graphs_after(struct femur_fence *fence, void (*function)(void *data), void *data);

#endif
