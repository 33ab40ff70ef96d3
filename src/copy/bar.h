/* Small uploads that the CPU writes into a GPU's memory itself, through the BAR. */
#ifndef FEMUR_COPY_BAR_H
#define FEMUR_COPY_BAR_H

#include "stream/stream.h"

/*
 * Copies from the host into a block from femur_memory_allocate_packed, and is complete on return.
 * Returns false, having done nothing, if the copy or the GPU does not suit, or if `after` is a
 * stream that has work under way. The host waits for the link, and in return the GPU gets no
 * packet.
 */
FEMUR_API bool femur_upload_through_bar(const struct femur_device *device, void *to,
					const void *from, size_t size, struct femur_stream *after);

#endif
