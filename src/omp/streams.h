/* The streams on which one device runs constructs. Each construct has one to itself. */
#ifndef FEMUR_OMP_STREAMS_H
#define FEMUR_OMP_STREAMS_H

#include "stream/stream.h"

#define OFFLOAD_STREAMS 64

/* This starts as all zeros. */
struct offload_streams {
	_Atomic uint64_t in_use;
	struct femur_stream *_Atomic all[OFFLOAD_STREAMS];
};

struct offload_claim {
	struct femur_stream *stream;
	uint64_t bit; /* Its bit in `in_use`, or 0 if so many are in use that it shares a stream. */
};

enum femur_status offload_stream_claim(struct offload_streams *streams, struct femur_device *gpu,
				       struct offload_claim *out_claim);

static inline void offload_stream_release(struct offload_streams *streams, uint64_t bit)
{
	streams->in_use &= ~bit;
}

/*
 * Waits for the stream, whose kernel may make requests of the host. `serve` acts on those that have
 * arrived and returns whether there were any. It is also called once after the kernel's end.
 */
enum femur_status offload_stream_serve(struct femur_stream *stream, bool (*serve)(void *data),
				       void *data);

#endif
