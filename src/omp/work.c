#include "omp/work.h"

#include "memory/slab.h"
#include "mempool/reclaim.h"
#include "omp/report.h"

struct offload_settings offload_settings;

/* The lowest free slot, so that few streams exist, and the first ones have queues to themselves. */
static uint64_t claim_slot(struct offload_device *device)
{
	uint64_t used = device->streams_in_use;

	while (used != UINT64_MAX &&
	       !atomic_compare_exchange_weak(&device->streams_in_use, &used, used | (used + 1)))
		continue;
	return ~used & (used + 1);
}

static FEMUR_COLD void create_stream(struct offload_work *work, struct femur_stream *_Atomic *place)
{
	struct femur_stream *stream, *none = NULL;

	offload_check(
		work->where,
		femur_stream_create_private(work->device->gpu, FEMUR_STREAM_INDEPENDENT, &stream),
		"creating a stream");
	if (!atomic_compare_exchange_strong(place, &none, stream))
		femur_stream_destroy(stream);
}

struct offload_work offload_work_claim(struct offload_device *device,
				       const struct source_location *where)
{
	struct offload_work work = { device, where, NULL, claim_slot(device) };
	struct femur_stream *_Atomic *place =
		&device->streams[work.slot ? __builtin_ctzll(work.slot) : OFFLOAD_STREAMS - 1];

	if (unlikely(!*place))
		create_stream(&work, place);
	work.stream = *place;
	return work;
}

void offload_work_end(struct offload_work *work)
{
	work->device->streams_in_use &= ~work->slot;
}

enum femur_status offload_allocate(const struct offload_work *work, size_t size, char **out_block)
{
	struct femur_device *gpu = work->device->gpu;

	return FEMUR_RETRY_AFTER_RECLAIM(gpu, femur_slab_take(gpu, size, out_block));
}
