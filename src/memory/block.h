/* Getting an allocation's memory from ROCr and giving it back, apart from the address map. */
#ifndef FEMUR_MEMORY_BLOCK_H
#define FEMUR_MEMORY_BLOCK_H

#include "memory/map.h"

hsa_amd_memory_pool_t femur_memory_pool(const struct femur_device *device,
					enum femur_memory_kind kind);
/* Lists the agents of a mask of devices, and returns their number. */
uint32_t femur_agents_of(uint64_t devices, hsa_agent_t *out_agents);

/* Provides the memory for an allocation that has its size, device and kind. */
enum femur_status femur_memory_obtain(struct femur_allocation *allocation);
/* Frees the memory and the struct. */
void femur_memory_destroy(struct femur_allocation *allocation);

/* Lets a mask of devices reach the allocation, beside those that do already. */
enum femur_status femur_memory_map_for(struct femur_allocation *allocation, uint64_t devices);
/* The same for every allocation of `owner` that is ours to map. */
enum femur_status femur_memory_map_all_for(const struct femur_device *owner, uint64_t devices);

/* The loader decides who reaches a variable, and the program who reaches a virtual mapping. */
static inline bool femur_memory_is_ours_to_map(const struct femur_allocation *allocation)
{
	return allocation->owner != FEMUR_OWNER_MODULE &&
	       allocation->owner != FEMUR_OWNER_VIRTUAL && allocation->owner != FEMUR_OWNER_IMPORT;
}

#endif
