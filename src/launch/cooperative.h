/*
 * Launches whose blocks wait for each other. The driver gives a device one queue on which all
 * blocks are sure to run together. A launch goes there between two fences, and so keeps its place
 * in its own stream. All streams share that queue, so a launch stays on the host until it can
 * start.
 */
#ifndef FEMUR_LAUNCH_COOPERATIVE_H
#define FEMUR_LAUNCH_COOPERATIVE_H

#include "launch/description.h"
#include "stream/stream.h"

/* The layout is fixed by ROCm's device library (ockl, cg.cl). A barrier starts as zeros. */
struct femur_grid {
	void *multi_device_barrier;
	uint32_t rank, device_count;
	uint64_t threads_before, threads_in_all;
	uint32_t barrier[2];
	uint32_t blocks;
};

/* This must come before the next function, which can then fail only for lack of host memory. */
enum femur_status femur_cooperative_prepare(struct femur_stream *stream,
					    const struct femur_launch *launch);
/*
 * Starts the kernel after the stream's work, and returns a reference to its fence, for which the
 * stream has yet to wait. On failure, the kernel has not started.
 */
enum femur_status femur_cooperative_start(struct femur_stream *stream,
					  const struct femur_launch *launch, struct femur_grid grid,
					  void *printf_buffer, struct femur_fence **out_end);
/* The whole of a checked launch on one device. */
enum femur_status femur_cooperative_launch(struct femur_stream *stream,
					   const struct femur_launch *launch, void *printf_buffer);

#endif
