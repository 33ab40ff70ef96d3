/* Fills of device or pinned memory, in a stream's order. Each function looks the memory up. */
#ifndef FEMUR_COPY_FILL_H
#define FEMUR_COPY_FILL_H

#include "copy/copy.h"

struct femur_fill {
	struct femur_pitched to;
	struct femur_extent extent;
	uint32_t value;
	unsigned element_bytes; /* This is 1, 2 or 4. */
};

/* These are like the functions for copies in copy.h. */
FEMUR_API enum femur_status femur_fill_check(const struct femur_fill *fill);
FEMUR_API enum femur_status femur_fill_run(struct femur_stream *stream,
					   const struct femur_fill *fill,
					   enum femur_completion completion);
struct femur_tool_work femur_fill_for_tools(const struct femur_stream *stream,
					    const struct femur_fill *fill);
enum femur_status femur_fill_lower(const struct femur_fill *fill, struct femur_device *device,
				   struct femur_builtin_launch *out_launch);

#endif
