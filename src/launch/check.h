/* A packet that the hardware refuses would stop its whole queue, so launches are checked first. */
#ifndef FEMUR_LAUNCH_CHECK_H
#define FEMUR_LAUNCH_CHECK_H

#include "launch/description.h"

/* From gfx12 on, a block's numbers along y and z share one register. */
#define FEMUR_NARROW_GRID_BLOCKS 65536

/* A cheap test that fails for every bad shape, and for few good ones. Zero wraps, and so fails. */
static inline bool femur_launch_shape_is_usual(const struct femur_launch *launch)
{
	const struct femur_kernel *kernel = launch->kernel;
	const uint32_t *blocks = launch->blocks, *threads = launch->threads;

	return !((blocks[0] - 1) >> (31 - FEMUR_FAST_THREAD_BITS) |
		 ((blocks[1] - 1) | (blocks[2] - 1)) / FEMUR_NARROW_GRID_BLOCKS |
		 (threads[0] | threads[1] | threads[2]) >> 16) &&
	       (uint64_t)threads[0] * threads[1] * threads[2] - 1 < kernel->fast_max_threads &&
	       launch->shared_bytes <= kernel->fast_max_shared_bytes;
}

/* Refuses a bad shape, missing arguments, and a cooperative grid that does not fit the device. */
FEMUR_API enum femur_status femur_launch_check(const struct femur_launch *launch);

#endif
