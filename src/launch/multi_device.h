/* Launches on several devices at once. */
#ifndef FEMUR_LAUNCH_MULTI_DEVICE_H
#define FEMUR_LAUNCH_MULTI_DEVICE_H

#include "launch/description.h"
#include "stream/stream.h"

struct femur_multi_device_launch {
	unsigned count;
	/* Each part is on a device of its own. Cooperative parts can wait for the other devices. */
	const struct femur_launch *launches;
	struct femur_stream *const *streams;
	/* No kernel starts before all streams get there; no stream goes on before all kernels end.
	 */
	bool join_before, join_after;
};

/* Launches nothing unless all parts pass their checks. */
FEMUR_API enum femur_status femur_launch_multi_device(const struct femur_multi_device_launch *all);

#endif
