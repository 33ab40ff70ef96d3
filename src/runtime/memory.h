/* The program's allocations and frees, whichever part of the core owns the memory. */
#ifndef FEMUR_RUNTIME_MEMORY_H
#define FEMUR_RUNTIME_MEMORY_H

#include "memory/virtual.h"
#include "mempool/pool.h"

/* Each of these three reclaims the memory that the core has cached before it gives up. */

FEMUR_API enum femur_status femur_allocate(struct femur_device *device, enum femur_memory_kind kind,
					   size_t size, struct femur_allocation **out_allocation);
FEMUR_API enum femur_status femur_allocate_physical(struct femur_device *device,
						    enum femur_memory_kind kind, size_t size,
						    unsigned flags,
						    struct femur_physical **out_physical);
/* Allocates in the stream's order, or as a node of its capture. */
FEMUR_API enum femur_status femur_allocate_async(struct femur_pool *pool,
						 struct femur_stream *stream, size_t size,
						 void **out_pointer);

/* Waits for all work that could be using the memory. For a pool's, only if `wait_for_pool`. */
FEMUR_API enum femur_status femur_free(void *pointer, bool wait_for_pool);
/* Frees in the stream's order where the memory allows that, or as a node of its capture. */
FEMUR_API enum femur_status femur_free_async(void *pointer, struct femur_stream *stream);

#endif
