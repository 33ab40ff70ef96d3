#include "omp/llvm/context.h"

#include "copy/bar.h"
#include "copy/copy.h"
#include "memory/memory.h"
#include "mempool/reclaim.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"

struct offload_context offload_context_claim(struct offload_device *device,
					     const struct source_location *where)
{
	struct offload_claim claim;

	offload_check(where, offload_stream_claim(&device->streams, device->gpu, &claim),
		      "creating a stream");
	return (struct offload_context){ device, where, claim.stream, .stream_index = claim.index };
}

void offload_context_end(struct offload_context *context)
{
	offload_stream_release(&context->device->streams, context->stream_index);
}

enum femur_status offload_data_allocate(const struct offload_context *context, const void *host,
					size_t size, char **out_block)
{
	struct offload_activity activity;

	ACTIVITY_BEGIN(activity, ACTIVITY_ALLOCATE, context->device, .from = host, .bytes = size);

	const enum femur_status status = offload_allocate(context, size, out_block);

	activity.to = status ? NULL : *out_block;
	ACTIVITY_END(activity);
	return status;
}

void offload_data_free(const struct offload_context *context, char *block)
{
	struct offload_activity activity;

	ACTIVITY_BEGIN(activity, ACTIVITY_DELETE, context->device, .from = block);
	femur_memory_discard(block, FEMUR_OWNER_RUNTIME);
	ACTIVITY_END(activity);
}

static void copy(const struct offload_context *context, enum activity_kind kind, void *to,
		 const void *from, size_t size, enum femur_completion completion)
{
	struct offload_activity activity;

	ACTIVITY_BEGIN(activity, kind, context->device, .stream = context->stream, .from = from,
		       .to = to, .bytes = size);
	if (kind != ACTIVITY_UPLOAD ||
	    !femur_upload_through_bar(context->device->gpu, to, from, size, context->stream))
		offload_check(context->where,
			      femur_stream_copy(context->stream, to, from, size, completion),
			      "copying mapped data");
	ACTIVITY_END(activity);
}

/* Pinned memory would be read later, by when the program may have changed it. */
void offload_data_upload(const struct offload_context *context, void *to, const void *from,
			 size_t size)
{
	copy(context, ACTIVITY_UPLOAD, to, from, size,
	     femur_map_find(from)     ? FEMUR_SYNCHRONOUS
	     : context->fence_follows ? FEMUR_ASYNCHRONOUS_BEFORE_FENCE
				      : FEMUR_ASYNCHRONOUS);
}

void offload_data_download(const struct offload_context *context, void *to, const void *from,
			   size_t size)
{
	copy(context, ACTIVITY_DOWNLOAD, to, from, size, FEMUR_SYNCHRONOUS);
}

enum femur_status offload_allocate(const struct offload_context *context, size_t size,
				   char **out_block)
{
	struct femur_device *gpu = context->device->gpu;

	return FEMUR_RETRY_AFTER_RECLAIM(gpu, femur_memory_allocate_packed(gpu, size, out_block));
}
