/* An event is a reference to a fence. Recording it again or destroying it disturbs no waiter. */
#ifndef FEMUR_STREAM_EVENT_H
#define FEMUR_STREAM_EVENT_H

#include "stream/ipc_event.h"

struct femur_event {
	struct femur_handle handle;
	struct femur_device *device;
	bool timed;
	bool waits_asleep;
	struct femur_spinlock lock;
	/* This is NULL before the first record, and if the recorded work was complete already. */
	struct femur_fence *_Atomic fence;
	struct femur_captured_event *captured; /* Set if it was last recorded in a capture. */
	struct femur_ipc_event *ipc;	       /* Set if other processes can see the event. */
};

extern FEMUR_API struct femur_handles femur_events;

FEMUR_API enum femur_status femur_event_create(struct femur_device *device, bool timed,
					       bool waits_asleep, struct femur_event **out_event);
/* An untimed event that other processes can open; or with a name, one of theirs. */
FEMUR_API enum femur_status femur_event_create_shared(struct femur_device *device,
						      bool waits_asleep,
						      const struct femur_ipc_event_name *name,
						      struct femur_event **out_event);
FEMUR_API enum femur_status femur_event_destroy(struct femur_event *event);
/* Makes the event stand for the fence, and takes over that reference: see launch/record.h. */
void femur_event_set_fence(struct femur_event *event, struct femur_fence *fence);

/*
 * If this returns true, it has done what femur_event_finish would. It needs no reference: a fence
 * is never freed, and one that is in use again has been signaled for this record.
 */
static inline bool femur_event_known_complete(const struct femur_event *event)
{
	const struct femur_fence *fence = atomic_load_explicit(&event->fence, memory_order_acquire);

	if (event->ipc || (fence && !atomic_load_explicit(&fence->seen, memory_order_acquire)))
		return false;
	FEMUR_NOTIFY(stream_await, NULL, event);
	return true;
}

FEMUR_API enum femur_status femur_event_finish(struct femur_event *event, bool block);
FEMUR_API enum femur_status femur_stream_await_event(struct femur_stream *stream,
						     struct femur_event *event);
/* FEMUR_BAD_HANDLE unless both are timed and recorded. */
FEMUR_API enum femur_status femur_event_elapsed(struct femur_event *start, struct femur_event *stop,
						double *out_seconds);

#endif
