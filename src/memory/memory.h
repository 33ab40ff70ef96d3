/* Device memory and pinned host memory, from ROCr. */
#ifndef FEMUR_MEMORY_MEMORY_H
#define FEMUR_MEMORY_MEMORY_H

#include "memory/map.h"

static inline uint64_t femur_device_mask(const struct femur_device *device)
{
	return UINT64_C(1) << device->ordinal;
}

/* Lists the agents of a mask of devices, and returns their number. */
uint32_t femur_agents_of(uint64_t devices, hsa_agent_t *out_agents);
enum femur_status femur_devices_wait(uint64_t devices);

hsa_amd_memory_pool_t femur_memory_pool(const struct femur_device *device,
					enum femur_memory_kind kind);

/* Host memory comes from the NUMA node nearest to `device`, and every device can reach it. */
FEMUR_API enum femur_status femur_memory_allocate(struct femur_device *device,
						  enum femur_memory_kind kind,
						  enum femur_memory_owner owner, size_t size,
						  struct femur_allocation **out_allocation);
/* Its two halves, for a block that enters the map in parts; and the way back from the first. */
enum femur_status femur_memory_create(struct femur_device *device, enum femur_memory_kind kind,
				      enum femur_memory_owner owner, size_t size,
				      struct femur_allocation **out_allocation);
enum femur_status femur_memory_publish(struct femur_allocation *allocation, uint64_t devices);
void femur_memory_destroy(struct femur_allocation *allocation);

/* Waits for all work that could be using the memory. */
enum femur_status femur_memory_wait(const struct femur_allocation *allocation);
/* Frees, after that wait. */
FEMUR_API enum femur_status femur_memory_free(void *base, enum femur_memory_owner owner);
/* Frees at once: the caller knows that it is idle. */
FEMUR_API enum femur_status femur_memory_discard(void *base, enum femur_memory_owner owner);
/* Frees all that the program allocated on an idle device. */
enum femur_status femur_memory_reset(struct femur_device *device);

/* By this process. */
FEMUR_API size_t femur_memory_used(const struct femur_device *device);
FEMUR_API size_t femur_memory_available(const struct femur_device *device);

/* Lets a mask of devices reach it, beside those that do already. */
enum femur_status femur_memory_map_for(struct femur_allocation *allocation, uint64_t devices);
/* Maps the allocation for `device` if need be. False if the hardware has no such path. */
bool femur_memory_reach(struct femur_allocation *allocation, const struct femur_device *device);

/*
 * Says whether kernels on `device` may use the memory of `peer`, present and future. Returns
 * FEMUR_BAD_VALUE if that is how it was already.
 */
FEMUR_API enum femur_status femur_memory_set_peer_access(const struct femur_device *device,
							 const struct femur_device *peer,
							 bool enabled);

#endif
