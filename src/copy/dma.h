/* Copies by a DMA engine. */
#ifndef FEMUR_COPY_DMA_H
#define FEMUR_COPY_DMA_H

#include "copy/pitched.h"
#include "stream/stream.h"

/* ROCr takes one run of bytes, and one owner for each end. */
static inline bool femur_copy_fits_dma(const struct femur_copy *copy)
{
	return femur_extent_linear(copy->extent) && !copy->to.overhang && !copy->from.overhang;
}

/* For a copy with no pageable end: whether an engine of `device` is better than a kernel. */
bool femur_copy_suits_dma(const struct femur_copy *copy, const struct femur_device *device);

/* Starts the copy now, and returns the fence of its end. */
enum femur_status femur_copy_start_dma(const struct femur_copy *copy,
				       struct femur_fence **out_done);
/* Runs the copy in the stream's order. */
enum femur_status femur_copy_by_dma(const struct femur_copy *copy, struct femur_stream *stream);

#endif
