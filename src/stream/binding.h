/* Which queue a stream is on, and how it gets away from one that waits for the host. */
#ifndef FEMUR_STREAM_BINDING_H
#define FEMUR_STREAM_BINDING_H

#include "stream/stream.h"

/* Clears `ready`, and returns a tail that no submission already under way can pass. */
uint64_t femur_stream_stop(struct femur_stream *stream);

/*
 * Between begin and end. Gives the position in `queue` from which on work follows the fence: within
 * one queue that order is given. Waiting for what waits for the host holds this queue too, and so
 * can fail as femur_stream_hold does.
 */
enum femur_status femur_stream_append_wait(struct femur_stream *stream, struct femur_queue *queue,
					   struct femur_fence *fence, uint64_t *out_position);

/*
 * The caller of these two holds the lock of the device's order of streams. They give
 * FEMUR_NOT_READY where they would have to wait for room.
 */

/* Leaves the stream on a queue that no other stream holds, if the driver can give one. */
enum femur_status femur_stream_bind(struct femur_stream *stream);
/* Leaves a bound stream on a backlog. */
enum femur_status femur_stream_bind_backlog(struct femur_stream *stream);

#endif
