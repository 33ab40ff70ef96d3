/* The usual launch at the least cost: one lock, one copy of the arguments, one packet, one
 * doorbell. */
#ifndef FEMUR_LAUNCH_FAST_H
#define FEMUR_LAUNCH_FAST_H

#include "module/kernel.h"
#include "stream/stream.h"

/* It is aligned so that each store that fills it can be forwarded to the load that follows. */
struct femur_shape {
	_Alignas(16) uint32_t blocks[3], threads[3];
	size_t shared_bytes;
};

/*
 * Returns false, having done nothing, if the launch is wrong or needs anything more. The caller
 * then uses femur_stream_launch, which submits the same packet.
 */
FEMUR_API bool femur_launch_fast(struct femur_stream *stream, const struct femur_kernel *kernel,
				 const struct femur_shape *shape, void *const *arguments);
/* The same, for arguments that are in the kernel's layout already. */
FEMUR_API bool femur_launch_fast_packed(struct femur_stream *stream,
					const struct femur_kernel *kernel,
					const struct femur_shape *shape, const void *data,
					size_t data_bytes);

#endif
