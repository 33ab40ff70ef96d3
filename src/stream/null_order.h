/*
 * The order between the null stream and the blocking streams, which costs packets only when work
 * changes from one side to the other. A blocking stream is listed as active from its first
 * submission until the null stream's next. It is ready while it is listed, and the null stream is
 * ready while the list is empty. The caller holds the lock of the device's streams.
 */
#ifndef FEMUR_STREAM_NULL_ORDER_H
#define FEMUR_STREAM_NULL_ORDER_H

#include "queue/wait.h"
#include "stream/state.h"

/* Makes a bound stream follow the other side. After FEMUR_NOT_READY, bind it and try again. */
enum femur_status femur_null_order_join(struct femur_stream *stream);
/* Takes a stream off the list. The null stream will still follow the work that it submitted. */
void femur_null_order_leave(struct femur_stream *stream);
/* Adds the ends of all the work that waiting for the null stream covers. */
bool femur_null_order_tails(struct femur_stream_state *state, femur_sync_points *points);

#endif
