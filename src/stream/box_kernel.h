/* Copies and fills as launches of the built-in kernels. */
#ifndef FEMUR_STREAM_BOX_KERNEL_H
#define FEMUR_STREAM_BOX_KERNEL_H

#include "module/builtin_shape.h"
#include "stream/box.h"

/* What a block of a built-in kernel moves in one turn. */
#define FEMUR_BUILTIN_BLOCK_BYTES ((size_t)FEMUR_BUILTIN_BLOCK_THREADS * FEMUR_BUILTIN_STEP_BYTES)

/* Whether GPUs cache the source, and others may write it with no completion for us to see. */
static inline bool femur_box_changes_unseen(const struct femur_box *box)
{
	return box->from.allocation->kind == FEMUR_MEMORY_HOST_COARSE ||
	       box->from.allocation->owner == FEMUR_OWNER_IMPORT;
}

/* In these three, `pattern` is the first four bytes of each row of a fill, or NULL for a copy. */

enum femur_status femur_box_lower(const struct femur_box *box, const uint32_t *pattern,
				  struct femur_device *device,
				  struct femur_builtin_launch *out_launch);
/* A pageable source travels as the launch's payload, so it must be small and have no gaps. */
enum femur_status femur_box_launch(const struct femur_box *box, const uint32_t *pattern,
				   struct femur_stream *stream, bool awaited);
/* Runs on `device`, in no stream's order, and waits. */
enum femur_status femur_box_run(const struct femur_box *box, const uint32_t *pattern,
				struct femur_device *device);

/* Waits for all that the stream's next operation would follow, for work done outside it. */
enum femur_status femur_stream_catch_up(struct femur_stream *stream);

#endif
