/* Moving and discarding managed memory, in a stream's order. */
#ifndef FEMUR_COPY_PREFETCH_H
#define FEMUR_COPY_PREFETCH_H

#include "stream/stream.h"

/* Memory that cannot move stays where it is. */
FEMUR_API enum femur_status femur_stream_prefetch(struct femur_stream *stream, const void *start,
						  size_t size, int place);
/* Returns the range's whole pages to the system, if it can move. Its content is then undefined. */
FEMUR_API enum femur_status femur_stream_discard(struct femur_stream *stream, void *start,
						 size_t size);

#endif
