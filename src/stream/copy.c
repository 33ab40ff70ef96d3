/* Chooses who copies: a kernel, a DMA engine, the CPU, or two of them through staging buffers. */
#include "stream/copy.h"

#include <string.h>

#include "memory/memory.h"
#include "stream/box_kernel.h"
#include "stream/pinned_copy.h"
#include "stream/small.h"
#include "stream/staging.h"
#include "stream/traced.h"
#include "trace/checked.h"

static enum femur_status locate(const struct femur_copy *copy, struct femur_box *out_box)
{
	enum femur_status status = femur_place_locate(copy->to, copy->extent, false, &out_box->to);

	if (!status)
		status = femur_place_locate(copy->from, copy->extent, copy->from_host,
					    &out_box->from);
	out_box->extent = copy->extent;
	if (!status)
		femur_box_collapse(out_box);
	return status;
}

/* NULL for host memory. */
static struct femur_device *gpu_of(const struct femur_place *place)
{
	return femur_place_on_host(place) ? NULL : place->allocation->device;
}

static enum femur_status dma_on_stream(struct femur_stream *stream, const struct femur_box *box)
{
	struct femur_fence *before, *done;
	enum femur_status status = femur_stream_fence(stream, false, &before);

	if (status)
		return status;
	/* An engine serves all streams in order, so it is given nothing that may wait for long. */
	if (before && before->late) {
		femur_fence_release(before);
		return femur_box_launch(box, NULL, stream, false);
	}
	status = femur_box_start_dma(stream->device, box, before, &done);
	if (status) {
		femur_fence_release(before);
		return status;
	}
	done->held = before;
	return femur_stream_await_started(stream, done);
}

/* ROCr may use the engine of either end's GPU, so each must reach the other's memory. */
static bool suits_dma(const struct femur_box *box, const struct femur_device *device)
{
	struct femur_device *receiver = gpu_of(&box->to), *sender = gpu_of(&box->from);

	if (box->extent.width < FEMUR_DMA_FROM_BYTES || !femur_box_fits_dma(box) ||
	    receiver == sender || (receiver != device && sender != device))
		return false;
	return !receiver || !sender ||
	       (femur_place_reach(&box->to, sender) && femur_place_reach(&box->from, receiver));
}

/* Both ends are known to the GPU and in reach of the stream's device. */
static enum femur_status enqueue(struct femur_stream *stream, const struct femur_box *box,
				 bool awaited)
{
	return suits_dma(box, stream->device) ? dma_on_stream(stream, box)
					      : femur_box_launch(box, NULL, stream, awaited);
}

/*
 * Moves a piece into or out of a staging buffer, in which it lies without gaps. A GPU does its part
 * on the stream, or without one at once.
 */
static enum femur_status move_piece(struct femur_stream *stream, struct femur_box piece,
				    struct femur_staging *buffer, bool inward)
{
	const struct femur_place *other = inward ? &piece.from : &piece.to;
	enum femur_status status = femur_staging_wait(buffer);

	if (status)
		return status;
	*(inward ? &piece.to : &piece.from) = (struct femur_place){
		.at = { buffer->memory->base, piece.extent.width,
			piece.extent.width * piece.extent.height },
		.allocation = buffer->memory,
	};
	femur_box_collapse(&piece);
	if (femur_place_on_host(other)) {
		femur_box_copy_by_cpu(&piece);
		return FEMUR_OK;
	}
	if (stream) {
		status = enqueue(stream, &piece, true);
		return status ? status : femur_stream_fence(stream, false, &buffer->busy);
	}

	struct femur_device *worker = femur_place_worker(other);

	if (!worker)
		return FEMUR_BAD_VALUE;
	if (worker == gpu_of(other) && femur_box_fits_dma(&piece))
		return femur_box_start_dma(worker, &piece, NULL, &buffer->busy);
	return femur_box_run(&piece, NULL, worker);
}

/*
 * Copies through two buffers in turn, so that the CPU works on one while the GPU works on the
 * other. Without a stream, the copy starts at once and is complete on return.
 */
static enum femur_status stage(struct femur_device *device, struct femur_stream *stream,
			       const struct femur_box *box)
{
	const size_t step = FEMUR_STAGING_BYTES, pieces = femur_box_pieces(box, step);
	/* When the GPU fills the buffers, it is kept one piece ahead. */
	const size_t lead = !femur_place_on_host(&box->from);
	struct femur_staging *buffers[2] = { NULL, NULL };
	enum femur_status status = femur_staging_take(device, &buffers[0]);

	if (!status && pieces > 1)
		status = femur_staging_take(device, &buffers[1]);
	for (size_t i = 0; i < pieces + lead && !status; i++) {
		if (i < pieces)
			status = move_piece(stream, femur_box_piece(box, step, i), buffers[i % 2],
					    true);
		if (i >= lead && !status)
			status = move_piece(stream, femur_box_piece(box, step, i - lead),
					    buffers[(i - lead) % 2], false);
	}
	for (int i = 0; i < 2; i++) {
		if (!stream && buffers[i] && !status)
			status = femur_staging_wait(buffers[i]);
		femur_staging_give(buffers[i]);
	}
	return status;
}

static bool within_host(const struct femur_box *box)
{
	return femur_place_on_host(&box->to) && femur_place_on_host(&box->from);
}

static bool has_pageable_end(const struct femur_box *box)
{
	return !box->to.allocation || !box->from.allocation;
}

static bool in_reach(const struct femur_box *box, const struct femur_device *device)
{
	return femur_place_reach(&box->to, device) && femur_place_reach(&box->from, device);
}

static bool suits_payload(const struct femur_box *box)
{
	const struct femur_extent extent = box->extent;

	return !box->from.allocation && femur_box_bytes(box) <= FEMUR_MAX_PAYLOAD_BYTES &&
	       (extent.height == 1 || box->from.at.row_pitch == extent.width) &&
	       (extent.depth == 1 || box->from.at.slice_pitch == extent.width * extent.height);
}

static enum femur_status copy_by_host(struct femur_stream *stream, const struct femur_box *box)
{
	enum femur_status status = femur_stream_catch_up(stream);

	if (status)
		return status;
	if (!within_host(box))
		return stage(stream->device, NULL, box);
	femur_box_copy_by_cpu(box);
	femur_fence_epoch++;
	return FEMUR_OK;
}

enum femur_status femur_copy_check(const struct femur_copy *copy)
{
	struct femur_box box;

	return femur_extent_empty(copy->extent) ? FEMUR_OK : locate(copy, &box);
}

enum femur_status femur_copy_lower(const struct femur_copy *copy, struct femur_device *device,
				   struct femur_builtin_launch *out_launch)
{
	struct femur_box box;

	out_launch->launch.kernel = NULL;
	if (femur_extent_empty(copy->extent))
		return FEMUR_OK;

	enum femur_status status = locate(copy, &box);

	if (status || has_pageable_end(&box) || !in_reach(&box, device) ||
	    suits_dma(&box, device) || femur_box_changes_unseen(&box))
		return status;
	return femur_box_lower(&box, NULL, device, out_launch);
}

static enum femur_status run_copy(struct femur_stream *stream, const struct femur_copy *copy,
				  enum femur_completion completion)
{
	struct femur_box box;

	if (femur_extent_empty(copy->extent) ||
	    (completion == FEMUR_ASYNCHRONOUS && femur_extent_linear(copy->extent) &&
	     femur_copy_small(stream, copy->to.start, copy->from.start, copy->extent.width)))
		return FEMUR_OK;

	enum femur_status status = locate(copy, &box);

	if (status)
		return status;

	bool pageable = has_pageable_end(&box);
	bool wait = completion == FEMUR_SYNCHRONOUS ||
		    (completion == FEMUR_HOST_SYNCHRONOUS &&
		     (femur_place_needs_wait(&box.to, stream->device) ||
		      femur_place_needs_wait(&box.from, stream->device)));

	if ((within_host(&box) && (pageable || wait)) || !in_reach(&box, stream->device))
		return copy_by_host(stream, &box);
	if (!pageable)
		status = enqueue(stream, &box, wait);
	else if (suits_payload(&box))
		status = femur_box_launch(&box, NULL, stream, wait);
	else if (!(status = femur_copy_pinned(stream, &box)) && box.extent.width)
		status = stage(stream->device, stream, &box);
	return status || !wait ? status : femur_stream_finish(stream, true);
}

enum femur_status femur_stream_copy_box(struct femur_stream *stream, const struct femur_copy *copy,
					enum femur_completion completion)
{
	struct femur_fence *start = unlikely(femur_tracing) ? femur_trace_open(stream) : NULL;

	FEMUR_TELL_CHECKER(begin, FEMUR_CHECKED(stream), FEMUR_CHECKED_COPY);

	enum femur_status status = run_copy(stream, copy, completion);

	/* What goes to pageable memory has arrived, and so the stream's earlier work is over. */
	if (unlikely(femur_checker) && !status && !femur_map_find(copy->to.start))
		femur_checker->finish_stream(FEMUR_CHECKED(stream));
	FEMUR_TELL_CHECKER(end);
	if (unlikely(start))
		femur_trace_close(stream, start, status, copy);
	return status;
}

enum femur_status femur_stream_copy_among(struct femur_stream *stream,
					  const struct femur_copy *copy,
					  struct femur_stream *const others[2])
{
	enum femur_status status = FEMUR_OK;

	for (int i = 0; i < 2 && !status; i++)
		status = femur_stream_await_stream(stream, others[i]);
	if (!status)
		status = femur_stream_copy_box(stream, copy, FEMUR_ASYNCHRONOUS);
	for (int i = 0; i < 2 && !status; i++)
		status = femur_stream_await_stream(others[i], stream);
	return status;
}

enum femur_status femur_stream_copy(struct femur_stream *stream, void *to, const void *from,
				    size_t size, enum femur_completion completion)
{
	const struct femur_copy copy = femur_linear_copy(to, from, size);

	return femur_stream_copy_box(stream, &copy, completion);
}

enum femur_status femur_memory_clear(struct femur_allocation *allocation)
{
	const struct femur_box whole = { .to = { .at.start = allocation->base,
						 .allocation = allocation },
					 .extent = { allocation->size, 1, 1 } };
	struct femur_staging *buffer;
	enum femur_status status = femur_staging_take(allocation->device, &buffer);

	if (status)
		return status;
	memset(buffer->memory->base, 0, allocation->size);
	status = move_piece(NULL, whole, buffer, false);
	if (!status)
		status = femur_staging_wait(buffer);
	femur_staging_give(buffer);
	return status;
}
