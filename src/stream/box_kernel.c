#include "stream/box_kernel.h"

#include "module/builtin.h"
#include "module/builtin_shape.h"
#include "trace/checked.h"

/* Not tuned on hardware. */
#define BLOCKS_PER_COMPUTE_UNIT 4

/* A row gets a thread for each word, and enough for its ragged ends to be done side by side. */
static unsigned lane_bits_for(const struct femur_box *box)
{
	const struct femur_pitched *to = &box->to.at;
	size_t width = box->extent.width, lanes = DIVIDE_UP(width, FEMUR_BUILTIN_STEP_BYTES);
	unsigned bits = 0;

	if (((uintptr_t)to->start | to->row_pitch | width) % FEMUR_BUILTIN_STEP_BYTES)
		lanes = MAX(lanes, MIN(width, FEMUR_BUILTIN_STEP_BYTES));
	while (bits < FEMUR_BUILTIN_BLOCK_BITS && lanes > 1u << bits)
		bits++;
	return bits;
}

enum femur_status femur_box_lower(const struct femur_box *box, const uint32_t *pattern,
				  struct femur_device *device,
				  struct femur_builtin_launch *out_launch)
{
	const size_t budget = (size_t)device->info.compute_units * BLOCKS_PER_COMPUTE_UNIT;
	const struct femur_extent extent = box->extent;
	const bool linear = femur_box_linear(box);
	const unsigned lane_bits = linear ? FEMUR_BUILTIN_BLOCK_BITS : lane_bits_for(box);
	const size_t block_rows = FEMUR_BUILTIN_BLOCK_THREADS >> lane_bits;
	const size_t across = MIN(DIVIDE_UP(extent.width, FEMUR_BUILTIN_BLOCK_BYTES), budget);
	const size_t down = linear ? 1 : MIN(DIVIDE_UP(extent.height, block_rows), budget / across);
	const size_t deep = linear ? 1 : MIN(extent.depth, budget / MAX(across * down, 1));
	const enum femur_builtin which =
		linear ? (pattern ? FEMUR_BUILTIN_FILL : FEMUR_BUILTIN_COPY)
		       : (pattern ? FEMUR_BUILTIN_FILL_BOX : FEMUR_BUILTIN_COPY_BOX);

	/* Each kernel takes as many of the words as it has arguments. */
	*out_launch = (struct femur_builtin_launch){
		.launch = { .blocks = { across, down, deep },
			    .threads = { FEMUR_BUILTIN_BLOCK_THREADS, 1, 1 },
			    .data = out_launch->words },
		.words = { pattern ? *pattern : (uintptr_t)femur_place_for_gpu(&box->from),
			   (uintptr_t)femur_place_for_gpu(&box->to), extent.width,
			   across << lane_bits, lane_bits, extent.height, down * block_rows,
			   extent.depth, deep, box->to.at.row_pitch, box->to.at.slice_pitch,
			   box->from.at.row_pitch, box->from.at.slice_pitch },
	};

	enum femur_status status = femur_builtin_kernel(device, which, &out_launch->launch.kernel);

	if (!status)
		out_launch->launch.data_bytes = out_launch->launch.kernel->explicit_bytes;
	return status;
}

enum femur_status femur_box_launch(const struct femur_box *box, const uint32_t *pattern,
				   struct femur_stream *stream, bool awaited)
{
	struct femur_builtin_launch builtin;
	void *arguments[COUNT_OF(builtin.words)];
	enum femur_status status = femur_box_lower(box, pattern, stream->device, &builtin);

	if (status)
		return status;
	if (!box->from.allocation) {
		for (size_t i = 0; i < COUNT_OF(arguments); i++)
			arguments[i] = &builtin.words[i];
		builtin.launch.arguments = arguments;
		builtin.launch.data = box->from.at.start;
		builtin.launch.data_bytes = femur_box_bytes(box);
	} else if (!pattern && femur_box_changes_unseen(box)) {
		/* An earlier copy may have left the line in the cache, for its other bytes. */
		femur_fence_epoch++;
	}
	builtin.launch.awaited = awaited;
	return femur_stream_launch(stream, &builtin.launch);
}

enum femur_status femur_box_run(const struct femur_box *box, const uint32_t *pattern,
				struct femur_device *device)
{
	struct femur_stream *helper;

	enum femur_status status =
		femur_stream_create_private(device, FEMUR_STREAM_INDEPENDENT, &helper);

	if (status)
		return status;
	status = femur_box_launch(box, pattern, helper, true);
	if (!status)
		status = femur_stream_finish(helper, true);
	femur_stream_destroy(helper);
	return status;
}

enum femur_status femur_stream_catch_up(struct femur_stream *stream)
{
	struct femur_fence *fence;

	if (stream->kind != FEMUR_STREAM_BLOCKING)
		return femur_stream_finish(stream, true);

	enum femur_status status = femur_stream_fence(stream, false, &fence);

	if (!status && !(status = femur_fence_finish(fence, true)))
		FEMUR_TELL_CHECKER(finish_stream, FEMUR_CHECKED(stream));
	return status;
}
