/*
 * The usual small copy or fill, at the least cost: one run of bytes, in memory that the stream's
 * device has worked on before. Each gives false if it has done nothing, and does not wait.
 */
#ifndef FEMUR_STREAM_SMALL_H
#define FEMUR_STREAM_SMALL_H

#include "stream/stream.h"

/*
 * Going from a queue to a DMA engine and back costs two signals and a cache flush, so smaller
 * copies are kernels. The figure has not been tuned on hardware.
 */
#define FEMUR_DMA_FROM_BYTES KIB(64)

bool femur_copy_small(struct femur_stream *stream, char *to, const char *from, size_t size);
bool femur_fill_small(struct femur_stream *stream, char *to, uint32_t pattern, size_t size);

#endif
