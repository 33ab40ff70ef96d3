/* What `femur trace` records of streams and of the entry layers. For use only if femur_tracing. */
#ifndef FEMUR_STREAM_TRACED_H
#define FEMUR_STREAM_TRACED_H

#include "stream/copy.h"
#include "trace/record.h"

/* Takes over the reference to the fence, which is the kernel's own packet. */
void femur_trace_kernel(const struct femur_stream *stream, const struct femur_launch *launch,
			struct femur_fence *fence);

/* A copy or a fill may take many packets, or none, so it is timed by fences around it. */
FEMUR_COLD struct femur_fence *femur_trace_open(struct femur_stream *stream);
/* Takes over `start`, and records nothing after a failure. A fill has no `from`. */
FEMUR_COLD void femur_trace_close(struct femur_stream *stream, struct femur_fence *start,
				  enum femur_status status, const struct femur_copy *copy);

/* Records a call or a construct that ends now, and the work that has ended by now. */
FEMUR_API FEMUR_COLD void femur_trace_host(struct femur_record record, const char *name);

#endif
