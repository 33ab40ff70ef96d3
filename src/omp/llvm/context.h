/* The context in which one construct or routine uses a device. */
#ifndef FEMUR_OMP_LLVM_CONTEXT_H
#define FEMUR_OMP_LLVM_CONTEXT_H

#include "omp/llvm/abi.h"
#include "omp/llvm/device.h"
#include "omp/llvm/settings.h"

struct offload_context {
	struct offload_device *device;
	const struct source_location *where;
	struct femur_stream *stream;
	unsigned stream_index;
	bool has_read_ahead; /* The stream's buffer for results has been filled. */
	bool fence_follows;  /* The next upload is the last before a fence. */
};

/* Copies that follow a region's kernel at once. */
struct offload_results {
	size_t count;
	struct {
		void *to;
		const void *from;
		size_t size;
	} copies[8];
};

/* Claims a stream. Contexts that exist at the same time get different streams. */
struct offload_context offload_context_claim(struct offload_device *device,
					     const struct source_location *where);
void offload_context_end(struct offload_context *context);

/* Allocates device memory, which femur_memory_discard frees. */
enum femur_status offload_allocate(const struct offload_context *context, size_t size,
				   char **out_block);

/*
 * These four are for the program's data, which tools are told about. A copy is in the context's
 * stream, and its failure ends the program. `host` is what the new block is for, or NULL.
 */
enum femur_status offload_data_allocate(const struct offload_context *context, const void *host,
					size_t size, char **out_block);
void offload_data_free(const struct offload_context *context, char *block);
void offload_data_upload(const struct offload_context *context, void *to, const void *from,
			 size_t size);
void offload_data_download(const struct offload_context *context, void *to, const void *from,
			   size_t size);

#endif
