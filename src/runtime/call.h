/* How an entry layer reports the program's calls to tools. */
#ifndef FEMUR_RUNTIME_CALL_H
#define FEMUR_RUNTIME_CALL_H

#include "stream/timing.h"
#include "util/clock.h"

static inline void femur_call_begin(struct femur_tool_call *call)
{
	call->begin_ns = femur_now_ns();
	FEMUR_NOTIFY(call_begin, call);
}

/* This is also when tools get the work that has ended meanwhile, so that a crash loses little. */
static inline void femur_call_end(const struct femur_tool_call *call)
{
	FEMUR_NOTIFY(call_end, call);
	femur_timing_collect();
}

#endif
