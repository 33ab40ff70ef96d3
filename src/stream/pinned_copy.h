/* Large copies of pageable memory, which is pinned for the while so that the CPU moves no byte. */
#ifndef FEMUR_STREAM_PINNED_COPY_H
#define FEMUR_STREAM_PINNED_COPY_H

#include "stream/box.h"

/*
 * Waits for the stream and then for the copy. It takes from the box what it has copied, and leaves
 * what it cannot pin, or all of a box that does not suit it.
 */
enum femur_status femur_copy_pinned(struct femur_stream *stream, struct femur_box *box);

#endif
