/* Writing a word, or waiting for one, on a GPU for which Femur has no built-in kernels. */
#ifndef FEMUR_LAUNCH_HOST_VALUE_H
#define FEMUR_LAUNCH_HOST_VALUE_H

#include "memory/map.h"
#include "module/builtin_shape.h"
#include "stream/stream.h"

/*
 * The host does it in the stream's order. The word has the address that the program uses, and lies
 * in `allocation`, which the device reaches.
 */
enum femur_status femur_stream_value_by_host(struct femur_stream *stream, struct femur_watch word,
					     const struct femur_allocation *allocation);

#endif
