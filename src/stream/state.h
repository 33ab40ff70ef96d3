/* A stream, and what each device keeps about its streams. stream.h has the operations. */
#ifndef FEMUR_STREAM_STATE_H
#define FEMUR_STREAM_STATE_H

#include "queue/queue.h"
#include "util/handles.h"

enum femur_stream_kind {
	FEMUR_STREAM_INDEPENDENT,
	FEMUR_STREAM_BLOCKING, /* Its work and the null stream's run in the order of submission. */
	FEMUR_STREAM_NULL,
};

struct femur_stream {
	struct femur_handle handle;
	struct femur_device *device;
	/* These three change only under the lock of the queue that the stream is bound to. */
	struct femur_queue *_Atomic queue;
	_Atomic uint64_t tail;	     /* The queue's position after this stream's last packet. */
	_Atomic uint64_t generation; /* The stream owns the queue while that has this generation. */
	/* The stream is bound, and its order with the null stream needs no further packet. */
	atomic_bool ready;
	atomic_bool
		detached; /* Its execution context is destroyed, so the program may not use it. */
	bool private;
	bool runs_branch; /* It is private, but tools can follow its order: see graph/launch.c. */
	atomic_bool waits_asleep;
	_Atomic uint8_t wait_policy; /* Only the entry layer reads this. */
	uint64_t id;		     /* It is unique in the process. */
	uint64_t context_id;	     /* The execution context that it was created in, or 0. */
	enum femur_stream_kind kind;
	enum femur_priority priority;
	LIST_ENTRY(femur_stream) active_link;  /* le_prev is NULL while it is not in that list. */
	struct femur_capture *_Atomic capture; /* Set while the stream's work goes into a graph. */
	struct femur_stream *cooperative;      /* It takes this stream's cooperative launches. */
};

struct femur_stream_state {
	struct femur_stream null_stream;
	/* Guards the rest, and every change of a stream's queue. Its holder never waits for a GPU.
	 */
	struct femur_mutex lock;
	/* The blocking streams that have submitted work since the null stream last did. */
	LIST_HEAD(, femur_stream) active;
	/* The queues with work of streams that have left that list. The null stream follows it. */
	struct femur_queue *unjoined;
};

/*
 * Whether the stream may submit to the queue, whose lock the caller holds. Whoever clears `ready`
 * then takes that lock, and so sees every packet that got past this test.
 */
static inline bool femur_stream_may_submit(const struct femur_stream *stream, uint64_t generation)
{
	return stream->ready && stream->generation == generation;
}

#endif
