#include "copy/staged.h"

#include "copy/dma.h"
#include "copy/kernel.h"
#include "copy/staging.h"

/* Moves a piece into or out of a staging buffer, in which it lies without gaps. */
static enum femur_status move_piece(struct femur_stream *stream, struct femur_copy piece,
				    struct femur_staging *buffer, bool inward)
{
	const struct femur_pitched *other = inward ? &piece.from : &piece.to;
	enum femur_status status = femur_fence_finish(buffer->busy, true);

	buffer->busy = NULL;

	if (status)
		return status;
	*(inward ? &piece.to : &piece.from) =
		(struct femur_pitched){ buffer->memory->base, piece.extent.width,
					piece.extent.width * piece.extent.height,
					.allocation = buffer->memory };
	femur_copy_collapse(&piece);
	if (femur_pitched_on_host(other)) {
		femur_copy_by_cpu(&piece);
		return FEMUR_OK;
	}
	if (stream) {
		status = femur_copy_suits_dma(&piece, stream->device)
				 ? femur_copy_by_dma(&piece, stream)
				 : femur_copy_by_kernel(&piece, NULL, stream, true);
		return status ?: femur_stream_fence(stream, &buffer->busy);
	}

	struct femur_device *worker = femur_pitched_worker(other);

	if (!worker)
		return FEMUR_BAD_VALUE;
	if (worker == femur_pitched_gpu(other) && femur_copy_fits_dma(&piece))
		return femur_copy_start_dma(&piece, &buffer->busy);
	return femur_copy_by_kernel_now(&piece, NULL, worker);
}

/* The CPU works on one piece while the GPU works on another. */
enum femur_status femur_copy_staged(const struct femur_copy *copy, struct femur_device *device,
				    struct femur_stream *stream)
{
	const size_t step = FEMUR_STAGING_BYTES, pieces = femur_copy_piece_count(copy, step);
	const size_t bytes = MIN(femur_extent_bytes(copy->extent), step);
	/* When the GPU fills the buffers, it is kept one piece ahead. */
	const size_t lead = !femur_pitched_on_host(&copy->from);
	const uint64_t user = stream ? stream->id : 0;
	struct femur_staging *buffers[2] = { NULL, NULL };
	enum femur_status status = FEMUR_OK;

	for (size_t i = 0; i < pieces + lead && !status; i++) {
		/* On a stream, a buffer may stay busy for long, so each piece gets an idle one. */
		if (i < pieces && (stream || !buffers[i % 2])) {
			femur_staging_give(buffers[i % 2], user);
			buffers[i % 2] = NULL;
			status = femur_staging_take(device, user, bytes, &buffers[i % 2]);
		}
		if (i < pieces && !status)
			status = move_piece(stream, femur_copy_piece(copy, step, i), buffers[i % 2],
					    true);
		if (i >= lead && !status)
			status = move_piece(stream, femur_copy_piece(copy, step, i - lead),
					    buffers[(i - lead) % 2], false);
	}
	for (size_t i = pieces; i < pieces + 2; i++) {
		if (!stream && buffers[i % 2] && !status)
			status = femur_fence_wait(buffers[i % 2]->busy, false);
		femur_staging_give(buffers[i % 2], user);
	}
	return status;
}
