/* Resources and their descriptors, which are HIP's names for a part of a device's compute units. */
#ifndef FEMUR_HIP_RESOURCE_H
#define FEMUR_HIP_RESOURCE_H

#include "hip/entry.h"
#include "runtime/execution_context.h"

/* Describes the compute units of the device that a queue with this mask may use. */
hipError_t hip_get_resource(hipDevResource *resource, hipDevResourceType type,
			    struct femur_device *device, const uint32_t *mask);

#endif
