#include "runtime/call.h"

#include "stream/timing.h"
#include "tool/correlation.h"
#include "util/clock.h"

void femur_call_begin(struct femur_tool_call *call)
{
	call->begin_ns = femur_now_ns();
	femur_correlation_make_up();
	FEMUR_NOTIFY(call_begin, call);
}

void femur_call_end(const struct femur_tool_call *call)
{
	FEMUR_NOTIFY(call_end, call);
	femur_correlation_set(0);
	femur_timing_collect();
}
