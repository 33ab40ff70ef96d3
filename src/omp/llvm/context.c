#include "omp/llvm/context.h"

#include "memory/memory.h"
#include "mempool/reclaim.h"
#include "omp/llvm/report.h"

/*
 * Takes the lowest free bit, so that few streams exist and the first ones share no hardware queue.
 */
static uint64_t claim_stream_bit(struct offload_device *device)
{
	uint64_t used = device->streams_in_use;

	while (used != UINT64_MAX &&
	       !atomic_compare_exchange_weak(&device->streams_in_use, &used, used | (used + 1)))
		continue;
	return ~used & (used + 1);
}

static FEMUR_COLD void create_stream(struct offload_context *context,
				     struct femur_stream *_Atomic *place)
{
	struct femur_stream *stream, *none = NULL;

	offload_check(context->where,
		      femur_stream_create_private(context->device->gpu, FEMUR_STREAM_INDEPENDENT,
						  &stream),
		      "creating a stream");
	if (!atomic_compare_exchange_strong(place, &none, stream))
		femur_stream_destroy(stream);
}

struct offload_context offload_context_claim(struct offload_device *device,
					     const struct source_location *where)
{
	struct offload_context context = { device, where, NULL, claim_stream_bit(device) };
	struct femur_stream *_Atomic *place =
		&device->streams[context.stream_bit ? __builtin_ctzll(context.stream_bit)
						    : OFFLOAD_STREAMS - 1];

	if (unlikely(!*place))
		create_stream(&context, place);
	context.stream = *place;
	return context;
}

void offload_context_end(struct offload_context *context)
{
	context->device->streams_in_use &= ~context->stream_bit;
}

enum femur_status offload_allocate(const struct offload_context *context, size_t size,
				   char **out_block)
{
	struct femur_device *gpu = context->device->gpu;

	return FEMUR_RETRY_AFTER_RECLAIM(gpu, femur_memory_allocate_packed(gpu, size, out_block));
}
