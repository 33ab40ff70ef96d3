/* An OpenMP device, and the context in which one construct or routine uses it. */
#ifndef FEMUR_OMP_LLVM_CONTEXT_H
#define FEMUR_OMP_LLVM_CONTEXT_H

#include "omp/llvm/abi.h"
#include "omp/llvm/settings.h"
#include "omp/llvm/table.h"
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
