#include "stream/value.h"

enum femur_status femur_stream_values(struct femur_stream *stream,
				      const struct femur_values *values)
{
	(void)stream, (void)values;
	return FEMUR_UNSUPPORTED;
}
