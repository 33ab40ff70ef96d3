/* What pools and virtual memory share. */
#ifndef FEMUR_HIP_MEMORY_ACCESS_H
#define FEMUR_HIP_MEMORY_ACCESS_H

#include "hip/entry.h"

/* NULL unless the location is a device that exists. */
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
