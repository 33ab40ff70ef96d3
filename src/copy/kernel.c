#include "copy/kernel.h"

#include "copy/by_rows.h"
#include "launch/dispatch.h"
#include "launch/fast.h"
#include "module/builtin_shape.h"

/* A block of a built-in kernel moves this much in one turn of its loop. */
#define FEMUR_BUILTIN_BLOCK_BYTES ((size_t)FEMUR_BUILTIN_BLOCK_THREADS * FEMUR_BUILTIN_STEP_BYTES)

/* This has not been tuned on hardware. */
#define BLOCKS_PER_COMPUTE_UNIT 4

/* A row gets a thread for each word, and enough for its ragged ends to be done side by side. */
static unsigned lane_bits_for(const struct femur_copy *copy)
{
	const struct femur_pitched *to = &copy->to;
	size_t width = copy->extent.width, lanes = DIVIDE_UP(width, FEMUR_BUILTIN_STEP_BYTES);
	unsigned bits = 0;

	if (((uintptr_t)to->start | to->row_pitch | width) % FEMUR_BUILTIN_STEP_BYTES)
		lanes = MAX(lanes, MIN(width, FEMUR_BUILTIN_STEP_BYTES));
	while (bits < FEMUR_BUILTIN_BLOCK_BITS && lanes > 1u << bits)
		bits++;
	return bits;
}

static size_t block_budget(const struct femur_device *device)
{
	return (size_t)device->info.compute_units * BLOCKS_PER_COMPUTE_UNIT;
}

static uint64_t first_argument(const struct femur_copy *copy, const uint32_t *pattern)
{
	return pattern ? *pattern : (uintptr_t)femur_pitched_for_gpu(&copy->from);
}

enum femur_status femur_copy_make_launch(const struct femur_copy *copy, const uint32_t *pattern,
					 struct femur_device *device,
					 struct femur_builtin_launch *out_launch)
{
	const size_t budget = block_budget(device);
	const struct femur_extent extent = copy->extent;
	const bool linear = femur_extent_linear(copy->extent);
	const unsigned lane_bits = linear ? FEMUR_BUILTIN_BLOCK_BITS : lane_bits_for(copy);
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
		.words = { first_argument(copy, pattern),
			   (uintptr_t)femur_pitched_for_gpu(&copy->to), extent.width,
			   across << lane_bits, lane_bits, extent.height, down * block_rows,
			   extent.depth, deep, copy->to.row_pitch, copy->to.slice_pitch,
			   copy->from.row_pitch, copy->from.slice_pitch },
	};

	enum femur_status status = femur_launch_builtin(device, which, &out_launch->launch.kernel);

	if (!status)
		out_launch->launch.data_bytes = out_launch->launch.kernel->explicit_bytes;
	return status;
}

/* One run of bytes is the usual launch, which needs only the first four arguments. */
static bool launch_fast(const struct femur_copy *copy, const uint32_t *pattern,
			struct femur_stream *stream)
{
	const struct femur_kernel *kernel =
		stream->device->module->builtins[pattern ? FEMUR_BUILTIN_FILL : FEMUR_BUILTIN_COPY];
	uint64_t source = first_argument(copy, pattern), size = copy->extent.width;
	const struct femur_shape shape = {
		.blocks = { MIN(DIVIDE_UP(size, FEMUR_BUILTIN_BLOCK_BYTES),
				block_budget(stream->device)),
			    1, 1 },
		.threads = { FEMUR_BUILTIN_BLOCK_THREADS, 1, 1 },
	};
	uint64_t threads = (uint64_t)shape.blocks[0] * FEMUR_BUILTIN_BLOCK_THREADS;
	char *to = femur_pitched_for_gpu(&copy->to);

	return kernel && femur_launch_fast(stream, kernel, &shape,
					   (void *[]){ &source, &to, &size, &threads });
}

static FEMUR_NOINLINE enum femur_status launch_in_full(const struct femur_copy *copy,
						       const uint32_t *pattern,
						       struct femur_stream *stream,
						       bool carries_fence)
{
	struct femur_builtin_launch builtin;
	void *arguments[COUNT_OF(builtin.words)];
	enum femur_status status = femur_copy_make_launch(copy, pattern, stream->device, &builtin);

	if (status)
		return status;
	if (!copy->from.allocation) {
		for (size_t i = 0; i < COUNT_OF(arguments); i++)
			arguments[i] = &builtin.words[i];
		builtin.launch.arguments = arguments;
		builtin.launch.data = copy->from.start;
		builtin.launch.data_bytes = femur_extent_bytes(copy->extent);
	}
	builtin.launch.carries_fence = carries_fence;
	return femur_dispatch(stream, &builtin.launch, NULL, NULL);
}

enum femur_status femur_copy_by_kernel(const struct femur_copy *copy, const uint32_t *pattern,
				       struct femur_stream *stream, bool carries_fence)
{
	/* An earlier copy may have cached a line of the source, so this kernel must acquire. */
	if (copy->from.allocation && !pattern && femur_source_changes_unseen(copy))
		femur_note_foreign_writes();
	if (copy->from.allocation && !carries_fence && femur_extent_linear(copy->extent) &&
	    launch_fast(copy, pattern, stream))
		return FEMUR_OK;
	return launch_in_full(copy, pattern, stream, carries_fence);
}

enum femur_status femur_copy_by_kernel_now(const struct femur_copy *copy, const uint32_t *pattern,
					   struct femur_device *device)
{
	struct femur_builtin_launch builtin;

	if (!femur_has_builtins(device))
		return femur_copy_by_rows(copy, pattern, device);
	if (!pattern && femur_source_changes_unseen(copy))
		femur_note_foreign_writes();
	return femur_copy_make_launch(copy, pattern, device, &builtin)
		       ?: femur_launch_and_wait(builtin.launch);
}
