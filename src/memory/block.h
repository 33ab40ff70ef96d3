/* Blocks of memory from ROCr: getting them, showing them to GPUs, and giving them back. */
#ifndef FEMUR_MEMORY_BLOCK_H
#define FEMUR_MEMORY_BLOCK_H

#include "memory/map.h"

hsa_amd_memory_pool_t femur_memory_pool(const struct femur_device *device,
					enum femur_memory_kind kind);
/* An older ROCr ignores or refuses FEMUR_HSA_POOL_UNCACHED. */
bool femur_rocr_takes_uncached_flag(void);
/* Lists the agents of a mask of devices, and returns their number. */
uint32_t femur_agents_of(uint64_t devices, hsa_agent_t *out_agents);

/* Gets a block that is not in the address map yet. Host memory is near `device`. */
enum femur_status femur_memory_create(struct femur_device *device, enum femur_memory_kind kind,
				      enum femur_memory_owner owner, size_t size,
				      struct femur_allocation **out_allocation);
/* The same for a block with the size, device, NUMA node, kind and owner of `model`. */
enum femur_status femur_memory_create_like(const struct femur_allocation *model,
					   struct femur_allocation **out_allocation);
/* Whether GPU_MAX_HEAP_SIZE lets the process have that much more of the device's memory. */
bool femur_memory_within_limit(const struct femur_device *device, size_t size);
/* What such a block takes up if ROCr wastes memory on it or keeps it after its release, or else 0.
 */
size_t femur_memory_loose_bytes(enum femur_memory_kind kind, size_t size);
/* Frees a block that is not in the address map, and its struct. */
void femur_memory_destroy(struct femur_allocation *allocation);
/* Puts a block or a part of one in the address map, for its device's peers and these devices. */
enum femur_status femur_memory_publish(struct femur_allocation *allocation, uint64_t devices);
/* The same for one that is in the map already. On failure, it no longer is. */
enum femur_status femur_memory_republish(struct femur_allocation *allocation, uint64_t devices);

/* Lets a mask of devices reach the allocation, beside those that do already. */
enum femur_status femur_memory_map_for(struct femur_allocation *allocation, uint64_t devices);
/* The same for every allocation of `owner` that is ours to map. */
enum femur_status femur_memory_map_all_for(const struct femur_device *owner, uint64_t devices);

/* The loader decides who reaches a variable, and the program who reaches a virtual mapping. */
static inline bool femur_memory_is_ours_to_map(const struct femur_allocation *allocation)
{
	return !allocation->movable && allocation->owner != FEMUR_OWNER_MODULE &&
	       allocation->owner != FEMUR_OWNER_VIRTUAL && allocation->owner != FEMUR_OWNER_IMPORT;
}

#endif
