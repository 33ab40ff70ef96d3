/* Submitting the one packet of a launch that has passed its check. */
#ifndef FEMUR_LAUNCH_DISPATCH_H
#define FEMUR_LAUNCH_DISPATCH_H

#include "launch/description.h"
#include "mempool/reclaim.h"
#include "module/builtin.h"
#include "stream/stream.h"

/* The hidden arguments that few launches have. */
struct femur_launch_extras {
	const void *grid; /* A cooperative launch's description of its grid, which is copied. */
	size_t grid_bytes;
	void *printf_buffer;
};

/*
 * `extras` may be NULL, and must be for a launch with a payload. Unless `out_fence` is NULL, the
 * kernel carries a fence, and the caller gets a reference to that.
 */
FEMUR_API enum femur_status femur_dispatch(struct femur_stream *stream,
					   const struct femur_launch *launch,
					   const struct femur_launch_extras *extras,
					   struct femur_fence **out_fence);

/* Describes a launch to tools. */
struct femur_tool_work femur_launch_for_tools(const struct femur_stream *stream,
					      const struct femur_launch *launch);

/* Returns one of Femur's own kernels, which may have to be loaded first. */
static inline enum femur_status femur_launch_builtin(struct femur_device *device,
						     enum femur_builtin which,
						     const struct femur_kernel **out_kernel)
{
	*out_kernel = device->module->builtins[which];
	return likely(*out_kernel) ? FEMUR_OK
				   : FEMUR_RETRY_AFTER_RECLAIM(
					     device, femur_builtin_load(device, which, out_kernel));
}

#endif
