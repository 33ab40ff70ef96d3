/* Copies and fills, in a stream's order. The kind of each pointer comes from the address map. */
#ifndef FEMUR_STREAM_COPY_H
#define FEMUR_STREAM_COPY_H

#include "memory/map.h"
#include "stream/launch.h"

enum femur_completion {
	/* On return, pageable memory has been read or written; the rest may still run. */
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
	bool from_host; /* The program says so, which saves asking ROCr about an unknown pointer. */
};

struct femur_fill {
	struct femur_pitched to;
	struct femur_extent extent;
	uint32_t value;
	unsigned element_bytes; /* 1, 2 or 4 */
};

/* A launch of a built-in kernel. Its `data` points to `words`, so it must not be moved. */
struct femur_builtin_launch {
	struct femur_launch launch;
	uint64_t words[13];
};

static inline struct femur_copy femur_linear_copy(void *to, const void *from, size_t size)
{
	return (struct femur_copy){ .to = { to, size, size },
				    .from = { (char *)from, size, size },
				    .extent = { size, 1, 1 } };
}

/* The product, or if that wraps, a size that nothing has. */
static inline size_t femur_bytes_of(size_t count, size_t each)
{
	size_t bytes;

	return __builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes;
}

static inline bool femur_extent_linear(struct femur_extent extent)
{
	return extent.height == 1 && extent.depth == 1;
}

static inline bool femur_extent_empty(struct femur_extent extent)
{
	return !extent.width || !extent.height || !extent.depth;
}

/* The checks that running it would make: rows stay apart, and inside any allocation. */
FEMUR_API enum femur_status femur_copy_check(const struct femur_copy *copy);
FEMUR_API enum femur_status femur_fill_check(const struct femur_fill *fill);

/* Each leaves the launch's kernel NULL unless one kernel on `device` is the way to do the job. */
FEMUR_API enum femur_status femur_copy_lower(const struct femur_copy *copy,
					     struct femur_device *device,
					     struct femur_builtin_launch *out_launch);
FEMUR_API enum femur_status femur_fill_lower(const struct femur_fill *fill,
					     struct femur_device *device,
					     struct femur_builtin_launch *out_launch);

FEMUR_API enum femur_status femur_stream_copy_box(struct femur_stream *stream,
						  const struct femur_copy *copy,
						  enum femur_completion completion);
FEMUR_API enum femur_status femur_stream_fill_box(struct femur_stream *stream,
						  const struct femur_fill *fill,
						  enum femur_completion completion);

/* The copy also comes after the work so far, and before the later work, of two other streams. */
FEMUR_API enum femur_status femur_stream_copy_among(struct femur_stream *stream,
						    const struct femur_copy *copy,
						    struct femur_stream *const others[2]);

FEMUR_API enum femur_status femur_stream_copy(struct femur_stream *stream, void *to,
					      const void *from, size_t size,
					      enum femur_completion completion);

/* Fills `count` elements of `width` bytes (1, 2 or 4) in device or pinned memory. */
FEMUR_API enum femur_status femur_stream_fill(struct femur_stream *stream, void *to, uint32_t value,
					      size_t width, size_t count,
					      enum femur_completion completion);

/* Zeroes up to 2 MiB of new device memory by DMA, which no kernel can hold up, and waits. */
enum femur_status femur_memory_clear(struct femur_allocation *allocation);

#endif
