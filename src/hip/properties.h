#ifndef FEMUR_HIP_PROPERTIES_H
#define FEMUR_HIP_PROPERTIES_H

#include "hip/entry.h"

/* For each device, its properties once they have been asked for. */
extern const hipDeviceProp_t *_Atomic hip_known_properties[FEMUR_MAX_DEVICES];

FEMUR_COLD const hipDeviceProp_t *hip_read_properties(int ordinal);

/* Takes no lock after the first time. */
static inline const hipDeviceProp_t *hip_properties(int ordinal)
{
	const hipDeviceProp_t *known =
		atomic_load_explicit(&hip_known_properties[ordinal], memory_order_acquire);

	return likely(known) ? known : hip_read_properties(ordinal);
}

hipUUID hip_uuid(const struct femur_device *device);

#endif
