/* The streams on which one device runs constructs. Each construct has one to itself. */
#ifndef FEMUR_OMP_STREAMS_H
#define FEMUR_OMP_STREAMS_H

#include "stream/stream.h"

#define OFFLOAD_STREAMS 64
/* Constructs share this one while all the others are in use. */
#define OFFLOAD_SHARED_STREAM (OFFLOAD_STREAMS - 1)

/* This starts as all zeros. */
struct offload_streams {
	atomic_bool in_use[OFFLOAD_SHARED_STREAM];
	struct femur_stream *_Atomic all[OFFLOAD_STREAMS];
};

struct offload_claim {
	struct femur_stream *stream;
	unsigned index;
};

enum femur_status offload_stream_claim(struct offload_streams *streams, struct femur_device *gpu,
				       struct offload_claim *out_claim);

static inline void offload_stream_release(struct offload_streams *streams, unsigned index)
{
	if (index != OFFLOAD_SHARED_STREAM)
		atomic_store_explicit(&streams->in_use[index], false, memory_order_release);
}

/*
 * Waits for the fence that ends the stream's work, and releases it. A kernel may make requests of
 * the host meanwhile. `serve` acts on those that have arrived and returns whether there were any.
 * It is also called once after the kernel's end.
 */
enum femur_status offload_stream_serve(struct femur_stream *stream, struct femur_fence *end,
				       bool (*serve)(void *data), void *data);

#endif
