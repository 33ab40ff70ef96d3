/*
 * Copies in a stream's order. The caller locates both ends, once. femur_copy_run then checks them,
 * chooses a route and runs it, and nothing below looks a pointer up again.
 */
#ifndef FEMUR_COPY_COPY_H
#define FEMUR_COPY_COPY_H

#include "copy/kernel.h"

enum femur_completion {
	/* On return, pageable memory has been read or written. The rest may still be running. */
	FEMUR_ASYNCHRONOUS,
	/* The same, but a small upload carries a fence, because the caller is about to wait. */
	FEMUR_ASYNCHRONOUS_BEFORE_FENCE,
	/* As FEMUR_ASYNCHRONOUS, and work that touches pinned host memory is complete too. */
	FEMUR_HOST_SYNCHRONOUS,
	FEMUR_SYNCHRONOUS,
	/* Even pageable memory is read or written only when the work's turn comes, as in a graph.
	 */
	FEMUR_FULLY_ASYNCHRONOUS,
};

/* Whether the caller has to wait for work on `device` that touches this end. */
static inline bool femur_completion_waits(enum femur_completion completion,
					  const struct femur_pitched *end,
					  const struct femur_device *device)
{
	return completion == FEMUR_SYNCHRONOUS ||
	       (completion == FEMUR_HOST_SYNCHRONOUS &&
		(femur_pitched_gpu(end) != device || end->allocation->synchronous));
}

/*
 * Describes and locates one run of bytes. `from_host` says that the program declared the source to
 * be host memory.
 */
static inline struct femur_copy femur_linear_copy(void *to, const void *from, size_t size,
						  bool from_host)
{
	struct femur_copy copy = { { to, size, size, NULL, 0 },
				   { (char *)from, size, size, NULL, 0 },
				   { size, 1, 1 } };

	femur_pitched_locate(&copy.to, false);
	femur_pitched_locate(&copy.from, from_host && copy.to.allocation);
	return copy;
}

/* Makes the checks that running the copy would make. */
FEMUR_API enum femur_status femur_copy_check(const struct femur_copy *copy);
FEMUR_API enum femur_status femur_copy_run(struct femur_stream *stream,
					   const struct femur_copy *copy,
					   enum femur_completion completion);
/* The copy also comes after the work so far, and before the later work, of two other streams. */
FEMUR_API enum femur_status femur_copy_run_between(struct femur_stream *stream,
						   const struct femur_copy *copy,
						   struct femur_stream *const others[2]);
struct femur_tool_work femur_copy_for_tools(const struct femur_stream *stream,
					    const struct femur_copy *copy);
/* For graphs: makes the launch if the route is one kernel, and otherwise leaves its kernel NULL. */
enum femur_status femur_copy_lower(const struct femur_copy *copy, struct femur_device *device,
				   struct femur_builtin_launch *out_launch);

static inline enum femur_status femur_stream_copy(struct femur_stream *stream, void *to,
						  const void *from, size_t size,
						  enum femur_completion completion)
{
	const struct femur_copy copy = femur_linear_copy(to, from, size, false);

	return femur_copy_run(stream, &copy, completion);
}

#endif
