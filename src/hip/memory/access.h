/* What the entry points about pools and virtual memory share. */
#ifndef FEMUR_HIP_MEMORY_ACCESS_H
#define FEMUR_HIP_MEMORY_ACCESS_H

#include "hip/entry.h"
#include "memory/virtual.h"

static inline bool hip_has_virtual_memory(void)
{
	return ABI_HAS_VIRTUAL_MEMORY && femur_virtual_supported();
}

/* Returns the location's device, or NULL unless the location is a device that exists. */
static inline struct femur_device *hip_device_at(hipMemLocation location)
{
	return location.type == hipMemLocationTypeDevice ? femur_device_at(location.id) : NULL;
}

static inline bool hip_is_access(hipMemAccessFlags flags)
{
	return flags == hipMemAccessFlagsProtNone || flags == hipMemAccessFlagsProtRead ||
	       flags == hipMemAccessFlagsProtReadWrite;
}

#endif
