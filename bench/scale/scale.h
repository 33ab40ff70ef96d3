/* A case does its steps at the size that it is given, in a process of its own. */
#ifndef BENCH_SCALE_SCALE_H
#define BENCH_SCALE_SCALE_H

#include "../../examples/check.h"

/* Ends a step, which began at the last call. With NULL, what it cost is left out. */
void step(const char *name);
/* Zeroed, resident, and never freed. */
void *array_of(size_t count, size_t size);
/* Into the same random order in each run. */
void shuffle(void **items, size_t count);
/* A registered kernel of one 8-byte argument, which has run once. */
const void *any_kernel(void);

void kernels_in_one_binary(size_t count);
void kernels_in_binaries_of_100(size_t count);
void device_allocations(size_t count);
void pool_allocations(size_t count);
void graph_chain(size_t count);
void graph_fan(size_t count);
void graph_captured(size_t count);
void graph_in_a_child(size_t count);
void graph_of_children(size_t count);

#endif
