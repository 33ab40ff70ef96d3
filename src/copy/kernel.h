/* Copies and fills as launches of the built-in kernels. */
#ifndef FEMUR_COPY_KERNEL_H
#define FEMUR_COPY_KERNEL_H

#include "copy/pitched.h"
#include "launch/launch.h"
#include "module/builtin.h"

/* A launch of a built-in kernel. It points into itself, so it must not be moved. */
struct femur_builtin_launch {
	struct femur_launch launch;
	uint64_t words[13];
};

/* Whether GPUs cache the source, and others may write it without a completion that we would see. */
static inline bool femur_source_changes_unseen(const struct femur_copy *copy)
{
	return copy->from.allocation->kind == FEMUR_MEMORY_HOST_COARSE ||
	       copy->from.allocation->owner == FEMUR_OWNER_IMPORT;
}

/* For these three, `pattern` is the first four bytes of each row of a fill, or NULL for a copy. */

enum femur_status femur_copy_make_launch(const struct femur_copy *copy, const uint32_t *pattern,
					 struct femur_device *device,
					 struct femur_builtin_launch *out_launch);
/* A pageable source travels as the launch's payload, so it must be small and have no gaps. */
enum femur_status femur_copy_by_kernel(const struct femur_copy *copy, const uint32_t *pattern,
				       struct femur_stream *stream, bool carries_fence);
/*
 * Runs the kernel on `device`, in no stream's order, and waits for it. Of the three, only this also
 * works on a device without built-in kernels.
 */
enum femur_status femur_copy_by_kernel_now(const struct femur_copy *copy, const uint32_t *pattern,
					   struct femur_device *device);

#endif
