/* Which queue a stream is bound to, and how it gets away from one that is blocked on the host. */
#ifndef FEMUR_STREAM_BINDING_H
#define FEMUR_STREAM_BINDING_H

#include "stream/state.h"

/* Clears `ready`, and returns a tail that no submission which is already under way can pass. */
struct femur_sync_point femur_stream_stop(struct femur_stream *stream);

/*
 * The caller of these two holds the queue's lock, with room for a packet. Both return
 * FEMUR_NOT_READY if they would have to block a queue that may not be blocked.
 */

/* As femur_queue_block, on behalf of this stream, which therefore stays on the queue. */
enum femur_status femur_stream_block_queue(struct femur_stream *stream, struct femur_queue *queue,
					   bool by_kernel);
/* Makes the queue wait for the fence, and returns the position from which work follows it. */
enum femur_status femur_stream_append_wait(struct femur_stream *stream, struct femur_queue *queue,
					   struct femur_fence *fence, uint64_t *out_position);

/*
 * The caller of these two holds the lock of the device's streams. Both return FEMUR_NOT_READY where
 * they would have to wait for room in a ring.
 */

/* Leaves the stream on a queue that no other stream has blocked, if the driver can provide one. */
enum femur_status femur_stream_bind(struct femur_stream *stream);
/* Moves a bound stream to a deferred queue. */
enum femur_status femur_stream_defer(struct femur_stream *stream);

#endif
