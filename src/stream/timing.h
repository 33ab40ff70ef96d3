/* Reporting work on streams to tools, with the times at which the GPU ran it. */
#ifndef FEMUR_STREAM_TIMING_H
#define FEMUR_STREAM_TIMING_H

#include "stream/stream.h"

/*
 * For use only if femur_tools.need_times. Takes over both references. A kernel carries the fence
 * `end` itself and has no `start`. Other work may be many packets or none, and lies between the
 * two.
 */
void femur_timing_add(const struct femur_tool_work *work, struct femur_fence *start,
		      struct femur_fence *end);

/*
 * These surround the submission of such other work, and report it to tools. The first returns the
 * fence that the second takes over. The second returns the status that it is given.
 */
struct femur_fence *femur_timing_begin(struct femur_stream *stream,
				       const struct femur_tool_work *work);
enum femur_status femur_timing_end(struct femur_stream *stream, const struct femur_tool_work *work,
				   struct femur_fence *start, enum femur_status status);

/* Reports a barrier that lies between the fences, and takes over both. `start` may be NULL. */
void femur_timing_add_barrier(const struct femur_stream *stream, const char *name,
			      struct femur_fence *start, struct femur_fence *end);

/* Converts a time of completed work to nanoseconds of HSA's system clock. */
FEMUR_API uint64_t femur_timing_on_hsa_clock(uint64_t ns);

/* Reports the oldest work that has ended. At exit, it reports all work, ended or not. */
FEMUR_API void femur_timing_collect(void);

#endif
