/* Which queue a stream is bound to, and how it moves to another. */
#ifndef FEMUR_STREAM_BINDING_H
#define FEMUR_STREAM_BINDING_H

#include "queue/deferred.h"
#include "stream/state.h"

/* Clears `ready`, and returns a tail that no submission which is already under way can pass. */
struct femur_sync_point femur_stream_stop(struct femur_stream *stream);

/*
 * Makes the queue wait for the fence, and returns the position from which work follows it. The
 * caller holds the queue's lock, with room for a packet. It returns FEMUR_NOT_READY if it would
 * have to block a queue that may not be blocked.
 */
enum femur_status femur_stream_append_wait(struct femur_queue *queue, struct femur_fence *fence,
					   uint64_t *out_position);

/*
 * The caller of these two holds the lock of the device's streams. If either returns
 * FEMUR_NOT_READY, the caller must let go of that lock, pause and try again.
 */

/* Makes the stream the owner of a queue. */
enum femur_status femur_stream_bind(struct femur_stream *stream);
/* Moves a bound stream to a deferred queue, unless it is on one. */
enum femur_status femur_stream_defer(struct femur_stream *stream, enum femur_deferral reason);

#endif
