/* The map and motion clauses (OpenMP 5.2, sections 5.8.3 and 5.9). */
#ifndef FEMUR_OMP_LLVM_MAPPING_H
#define FEMUR_OMP_LLVM_MAPPING_H

#include "omp/llvm/context.h"
#include "omp/llvm/items.h"

/* When these two return, host memory has been read or written, but the stream may still be busy. */
void offload_map(struct offload_context *context, const offload_items *items);
void offload_update(struct offload_context *context, const offload_items *items);
/*
 * For a region whose kernel has yet to end, lists copies of the small mappings that offload_unmap
 * is going to bring back. If the caller makes them behind the kernel, one wait covers both. A
 * mapping that another construct takes up meanwhile is handled as if it had not been copied.
 */
void offload_read_ahead(struct offload_context *context, const offload_items *items,
			struct offload_results *out_results);
/* The stream must be idle, and is again on return. */
void offload_unmap(struct offload_context *context, const offload_items *items);

/* Returns the device's address for `begin`, or NULL if no part of the range is mapped. */
char *offload_translate(struct offload_device *device, const void *begin, size_t size);

#endif
