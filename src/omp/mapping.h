/* The map and motion clauses (OpenMP 5.2, sections 5.8.3 and 5.9). */
#ifndef FEMUR_OMP_MAPPING_H
#define FEMUR_OMP_MAPPING_H

#include "omp/items.h"
#include "omp/work.h"

/* Host memory has been read or written when each returns; the stream may still have work. */
void offload_map(struct offload_work *work, const offload_items *items);
void offload_update(struct offload_work *work, const offload_items *items);
/* The stream must be idle, and is again on return. */
void offload_unmap(struct offload_work *work, const offload_items *items);

/* The device's address for `begin`, or NULL if no part of the range is mapped. */
char *offload_translate(struct offload_device *device, const void *begin, size_t size);

#endif
