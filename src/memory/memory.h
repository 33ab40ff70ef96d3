/* Allocations of device memory and of pinned host memory. */
#ifndef FEMUR_MEMORY_MEMORY_H
#define FEMUR_MEMORY_MEMORY_H

#include "memory/block.h"

/* Host memory comes from the NUMA node nearest to `device`, and every device can reach it. */
FEMUR_API enum femur_status femur_memory_allocate(struct femur_device *device,
						  enum femur_memory_kind kind,
						  enum femur_memory_owner owner, size_t size,
						  struct femur_allocation **out_allocation);
/* Allocates host memory for the program, on the NUMA node that the thread's memory policy names. */
FEMUR_API enum femur_status
femur_memory_allocate_by_policy(struct femur_device *device, enum femur_memory_kind kind,
				size_t size, struct femur_allocation **out_allocation);
/*
 * Allocates device memory for the runtime's short-lived needs, such as OpenMP's mappings, in a way
 * that seldom reaches ROCr. It is aligned to 256 bytes only.
 */
FEMUR_API enum femur_status femur_memory_allocate_packed(struct femur_device *device, size_t size,
							 char **out_base);
/* Releases the device memory that is kept for later allocations. Returns false if there was none.
 */
bool femur_memory_trim(const struct femur_device *device);

/* Zeroes new device memory by DMA, which no kernel can delay, and waits for that. */
enum femur_status femur_memory_clear(struct femur_allocation *allocation);

/* Waits for all the work of those of the mask's devices that exist. */
enum femur_status femur_devices_wait(uint64_t devices);
/* Waits for all work that could be using the memory. */
enum femur_status femur_memory_wait(const struct femur_allocation *allocation);
/* Frees the memory after that wait. */
FEMUR_API enum femur_status femur_memory_free(void *base, enum femur_memory_owner owner);
/* Frees the memory at once, because the caller knows that it is idle. */
FEMUR_API enum femur_status femur_memory_discard(void *base, enum femur_memory_owner owner);
/* Frees all that the program allocated on an idle device. */
enum femur_status femur_memory_reset(struct femur_device *device);

/* The device memory that this process has allocated, and what is left for all processes. */
FEMUR_API size_t femur_memory_used(const struct femur_device *device);
FEMUR_API size_t femur_memory_available(const struct femur_device *device);

bool femur_memory_reach_slowly(struct femur_allocation *allocation,
			       const struct femur_device *device);

/*
 * Says that `device` is about to use the allocation, and maps it for the device if need be. Returns
 * false if the hardware has no such path.
 */
static inline bool femur_memory_reach(struct femur_allocation *allocation,
				      const struct femur_device *device)
{
	return likely(allocation->mapped & allocation->users & femur_device_mask(device)) ||
	       femur_memory_reach_slowly(allocation, device);
}

/*
 * Says whether kernels on `device` may use the memory of `peer`, present and future. Returns
 * FEMUR_BAD_VALUE if that is how it was already.
 */
FEMUR_API enum femur_status femur_memory_set_peer_access(const struct femur_device *device,
							 const struct femur_device *peer,
							 bool enabled);

#endif
