/* Copies through staging buffers, of pageable memory or between GPUs that cannot reach each other.
 */
#ifndef FEMUR_COPY_STAGED_H
#define FEMUR_COPY_STAGED_H

#include "copy/pitched.h"
#include "stream/stream.h"

/*
 * The GPU's part runs on the stream. If that is NULL, the copy starts at once and is complete on
 * return. The buffers are near `device`.
 */
enum femur_status femur_copy_staged(const struct femur_copy *copy, struct femur_device *device,
				    struct femur_stream *stream);

#endif
