/* Managed memory: ordinary pages that the driver's SVM calls open to GPUs, and move among them. */
#ifndef FEMUR_MEMORY_MANAGED_H
#define FEMUR_MEMORY_MANAGED_H

#include "memory/map.h"

/* Where the driver has no SVM, managed memory is pinned host memory. */
static inline bool femur_managed_moves(const struct femur_allocation *allocation)
{
	return allocation->kind == FEMUR_MEMORY_MANAGED && allocation->device->info.svm;
}

/* Returns pages that suit managed memory, or NULL. This needs no GPU. */
char *femur_managed_map_pages(size_t size);
/* Makes an allocation of the runtime's from such pages. If that fails, the caller keeps them. */
enum femur_status femur_managed_adopt(char *pages, size_t size,
				      struct femur_allocation **out_allocation);
/* These two give an allocation that moves its pages, and take them back. */
enum femur_status femur_managed_create(struct femur_allocation *allocation);
void femur_managed_destroy(const struct femur_allocation *allocation);

/* A place is a device's ordinal, or one of these. */
enum {
	FEMUR_LOCATION_HOST = -1,
	FEMUR_LOCATION_NONE = -2
};

enum femur_advice {
	FEMUR_READ_MOSTLY,
	FEMUR_PREFERRED_LOCATION,
	FEMUR_ACCESSED_IN_PLACE,
	FEMUR_COARSE_GRAINED,
};

/* What holds for every page of a range. */
struct femur_range_attributes {
	bool read_mostly, fine_grained, coarse_grained;
	int preferred, prefetched; /* Places. */
	uint64_t in_place;	   /* A mask of devices. */
};

hsa_agent_t femur_agent_at(int place);

/* The driver takes these for any pages but those of its own allocations. */
FEMUR_API enum femur_status femur_range_advise(const void *start, size_t size,
					       enum femur_advice advice, bool holds, int place);
FEMUR_API enum femur_status femur_range_describe(const void *start, size_t size,
						 struct femur_range_attributes *out_facts);

#endif
