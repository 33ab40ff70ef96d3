#include "stream/callback.h"

enum femur_status femur_stream_call(struct femur_stream *stream, const struct femur_call *call)
{
	enum femur_status status = femur_stream_finish(stream, true);

	call->function(call->data);
	return status;
}
