#include "omp/streams.h"

/*
 * Takes the lowest free bit, so that few streams exist and the first ones share no hardware queue.
 */
static uint64_t claim_bit(struct offload_streams *streams)
{
	uint64_t used = streams->in_use;

	while (used != UINT64_MAX &&
	       !atomic_compare_exchange_weak(&streams->in_use, &used, used | (used + 1)))
		continue;
	return ~used & (used + 1);
}

static FEMUR_COLD enum femur_status create(struct femur_device *gpu,
					   struct femur_stream *_Atomic *place)
{
	struct femur_stream *stream, *none = NULL;
	const enum femur_status status =
		femur_stream_create_private(gpu, FEMUR_STREAM_INDEPENDENT, &stream);

	if (!status && !atomic_compare_exchange_strong(place, &none, stream))
		femur_stream_destroy(stream);
	return status;
}

enum femur_status offload_stream_claim(struct offload_streams *streams, struct femur_device *gpu,
				       struct offload_claim *out_claim)
{
	const uint64_t bit = claim_bit(streams);
	struct femur_stream *_Atomic *place =
		&streams->all[bit ? __builtin_ctzll(bit) : OFFLOAD_STREAMS - 1];
	const enum femur_status status = likely(*place) ? FEMUR_OK : create(gpu, place);

	if (status)
		offload_stream_release(streams, bit);
	*out_claim = (struct offload_claim){ *place, bit };
	return status;
}

enum femur_status offload_stream_serve(struct femur_stream *stream, bool (*serve)(void *data),
				       void *data)
{
	struct femur_backoff backoff = femur_device_backoff(stream->device);

	for (;;) {
		const enum femur_status status = femur_stream_finish(stream, false);

		if (serve(data))
			backoff = femur_device_backoff(stream->device);
		if (status != FEMUR_NOT_READY)
			return status;
		femur_backoff_pause(&backoff);
	}
}
