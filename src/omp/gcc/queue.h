/*
 * Work that libgomp does not wait for. It runs on threads of the host, because libgomp puts host
 * functions and copies of pageable memory between any two kernels, and a kernel's console needs a
 * thread to watch it.
 */
#ifndef FEMUR_OMP_GCC_QUEUE_H
#define FEMUR_OMP_GCC_QUEUE_H

#include "omp/gcc/abi.h"

/* Jobs start in order, and so many may be under way at once. Returns NULL if memory ran out. */
struct gcc_queue *gcc_queue_create(unsigned most_threads);
/* Waits for the jobs first. NULL is allowed. */
void gcc_queue_destroy(struct gcc_queue *queue);

/* The function gets a copy of `size` bytes at `data`, or with a size of 0, `data` itself. */
void gcc_queue_add(struct gcc_queue *queue, void (*function)(void *data), void *data, size_t size);

#endif
