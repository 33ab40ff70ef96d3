/* Kernel launches. In steady state: one lock, one copy of the arguments, one packet, one doorbell.
 */
#ifndef FEMUR_STREAM_LAUNCH_H
#define FEMUR_STREAM_LAUNCH_H

#include "module/kernel.h"
#include "stream/stream.h"

#define FEMUR_MAX_PAYLOAD_BYTES KIB(16)

struct femur_launch {
	const struct femur_kernel *kernel;
	uint32_t blocks[3], threads[3];
	size_t shared_bytes;
	/* A pointer to each argument; or NULL, and `data` holds them as the kernel lays them out.
	 */
	void *const *arguments;
	/*
	 * Together with `arguments`, this is a payload: it travels in the argument ring, and its
	 * address there replaces the kernel's first argument.
	 */
	const void *data;
	size_t data_bytes;
	uint32_t stack_bytes; /* For a dynamic stack, if more than the device's limit. */
	/* The kernel's runtime uses neither hostcalls nor the heap, whatever its metadata lists. */
	bool self_contained;
	/* The caller is about to wait, so the kernel's own packet is the fence. */
	bool awaited;
};

/* The kernel must be of the stream's device. Nothing in `launch` is needed afterwards. */
FEMUR_API enum femur_status femur_stream_launch(struct femur_stream *stream,
						const struct femur_launch *launch);

#endif
