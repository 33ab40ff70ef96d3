/*
 * Waits for a value by streams that cannot have a hardware queue to spin in. One kernel on a queue
 * of its own polls all their words, so they see a brief value as a stream with a kernel of its own
 * does.
 */
#ifndef FEMUR_LAUNCH_WATCHER_H
#define FEMUR_LAUNCH_WATCHER_H

#include "module/builtin_shape.h"
#include "stream/stream.h"

/* The stream's later work waits for the condition. The ticket and the gate are filled in here. */
enum femur_status femur_stream_await_watch(struct femur_stream *stream, struct femur_watch wanted);

#endif
