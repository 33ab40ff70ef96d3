/* An event is a reference to a fence. Recording it again or destroying it disturbs no waiter. */
#ifndef FEMUR_STREAM_EVENT_H
#define FEMUR_STREAM_EVENT_H

#include "stream/event_share.h"

struct femur_event {
	struct femur_handle handle;
	struct femur_device *device;
	bool timed;
	bool waits_asleep;
	struct femur_lock lock;
	/* NULL before the first record, or after work long complete. */
	struct femur_fence *_Atomic fence;
	struct femur_mark *mark;	 /* Instead, its place in a capture. Under the lock too. */
	struct femur_event_share *share; /* If other processes can see it. */
};

extern FEMUR_API struct femur_handles femur_events;

FEMUR_API enum femur_status femur_event_create(struct femur_device *device, bool timed,
					       bool waits_asleep, struct femur_event **out_event);
/* An untimed event that other processes can open; or with a name, one of theirs. */
FEMUR_API enum femur_status femur_event_create_shared(struct femur_device *device,
						      bool waits_asleep,
						      const struct femur_event_share_name *name,
						      struct femur_event **out_event);
FEMUR_API enum femur_status femur_event_destroy(struct femur_event *event);
FEMUR_API enum femur_status femur_event_record(struct femur_event *event,
					       struct femur_stream *stream);

/*
 * True only if femur_event_finish would succeed at once. This needs no reference: a fence is never
 * freed, and one that is in use again has fired for this record.
 */
static inline bool femur_event_surely_over(const struct femur_event *event)
{
	const struct femur_fence *fence = atomic_load_explicit(&event->fence, memory_order_acquire);

	return !event->share &&
	       (!fence || atomic_load_explicit(&fence->seen, memory_order_acquire));
}

FEMUR_API enum femur_status femur_event_finish(struct femur_event *event, bool block);
FEMUR_API enum femur_status femur_stream_await_event(struct femur_stream *stream,
						     struct femur_event *event);
/* FEMUR_BAD_HANDLE unless both are timed and recorded. */
FEMUR_API enum femur_status femur_event_elapsed(struct femur_event *start, struct femur_event *stop,
						double *out_seconds);

#endif
