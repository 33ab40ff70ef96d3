/* An OpenMP device, and the context in which one construct or routine uses it. */
#ifndef FEMUR_OMP_CONTEXT_H
#define FEMUR_OMP_CONTEXT_H

#include "omp/abi.h"
#include "omp/table.h"
#include "stream/stream.h"

#define OFFLOAD_STREAMS 64

struct offload_device {
	struct femur_device *gpu;
	int number;
	/* The value of offload_binaries_registered when images were last loaded. */
	_Atomic uint64_t binaries_seen;
	unsigned default_heaps; /* How many of its images have got a heap of the default size. */
	_Atomic uint64_t streams_in_use;
	struct femur_stream *_Atomic streams[OFFLOAD_STREAMS];
	struct mapping_table table;
};

/* These are constant once a device is in use. */
struct offload_settings {
	int device_count;
	bool mandatory;
	bool unified_memory;	      /* The program requires unified_shared_memory. */
	uint32_t teams, team_threads; /* From OMP_NUM_TEAMS and OMP_TEAMS_THREAD_LIMIT, or 0. */
	uint32_t stack_bytes, shared_bytes;
	size_t heap_bytes; /* 0 stands for the default. */
};

extern struct offload_settings offload_settings;

struct offload_context {
	struct offload_device *device;
	const struct source_location *where;
	struct femur_stream *stream;
	uint64_t stream_bit; /* Its bit in streams_in_use, or 0 if it shares a stream. */
};

/* Claims a stream. Contexts that exist at the same time get different streams. */
struct offload_context offload_context_claim(struct offload_device *device,
					     const struct source_location *where);
void offload_context_end(struct offload_context *context);

/* Allocates device memory, which femur_memory_discard frees. */
enum femur_status offload_allocate(const struct offload_context *context, size_t size,
				   char **out_block);

#endif
