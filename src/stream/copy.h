/* Copies and fills, in a stream's order. The kind of each pointer comes from the address map. */
#ifndef FEMUR_STREAM_COPY_H
#define FEMUR_STREAM_COPY_H

#include "memory/map.h"
#include "stream/stream.h"

enum femur_completion {
	/* Pageable memory has been read or written when the call returns; the rest may still run.
	 */
	FEMUR_ASYNCHRONOUS,
	/* The same, and work that touches pinned host memory is complete. */
	FEMUR_HOST_SYNCHRONOUS,
	FEMUR_SYNCHRONOUS,
};

/* Rows of `width` bytes, `height` of them in each of `depth` slices. Pitches are in bytes. */
struct femur_extent {
	size_t width, height, depth;
};

struct femur_pitched {
	char *start;
	size_t row_pitch, slice_pitch;
};

struct femur_copy {
	struct femur_pitched to, from;
	struct femur_extent extent;
};

struct femur_fill {
	struct femur_pitched to;
	struct femur_extent extent;
	uint32_t value;
	unsigned element_bytes; /* 1, 2 or 4 */
};

FEMUR_API enum femur_status femur_stream_copy_box(struct femur_stream *stream,
						  const struct femur_copy *copy,
						  enum femur_completion completion);
FEMUR_API enum femur_status femur_stream_fill_box(struct femur_stream *stream,
						  const struct femur_fill *fill,
						  enum femur_completion completion);

FEMUR_API enum femur_status femur_stream_copy(struct femur_stream *stream, void *to,
					      const void *from, size_t size,
					      enum femur_completion completion);

/* Fills `count` elements of `width` bytes (1, 2 or 4) in device or pinned memory. */
FEMUR_API enum femur_status femur_stream_fill(struct femur_stream *stream, void *to, uint32_t value,
					      size_t width, size_t count,
					      enum femur_completion completion);

/* Zeroes up to 2 MiB of new device memory by DMA, which no running kernel can hold up, and waits.
 */
enum femur_status femur_memory_clear(struct femur_allocation *allocation);

#endif
