/* Launching a kernel on a stream. The kernel must be loaded on the stream's device. */
#ifndef FEMUR_LAUNCH_LAUNCH_H
#define FEMUR_LAUNCH_LAUNCH_H

#include "launch/check.h"
#include "stream/stream.h"

/* Checks and submits any launch. Nothing in `launch` is needed afterwards. */
FEMUR_API enum femur_status femur_stream_launch(struct femur_stream *stream,
						const struct femur_launch *launch);

/* Launches on a new private stream, so in no other stream's order, and waits for the kernel. */
enum femur_status femur_launch_and_wait(struct femur_launch launch);

/* Whether a launch is just one packet, which a graph can therefore make ahead of time. */
static inline bool femur_launch_is_one_packet(const struct femur_launch *launch)
{
	return !launch->cooperative && !launch->kernel->printf_offset;
}

#endif
