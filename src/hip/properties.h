/* The properties of each device, which are worked out at first use. */
#ifndef FEMUR_HIP_PROPERTIES_H
#define FEMUR_HIP_PROPERTIES_H

#include "hip/entry.h"

/* Each entry is NULL until the device's properties are first asked for. */
extern const hipDeviceProp_t *_Atomic hip_known_properties[FEMUR_MAX_DEVICES];

FEMUR_COLD const hipDeviceProp_t *hip_read_properties(int ordinal);

/* Returns the device's properties. Only the first call takes a lock. */
static inline const hipDeviceProp_t *hip_properties(int ordinal)
{
	const hipDeviceProp_t *known =
		atomic_load_explicit(&hip_known_properties[ordinal], memory_order_acquire);

	return likely(known) ? known : hip_read_properties(ordinal);
}

hipUUID hip_uuid(const struct femur_device *device);

#endif
