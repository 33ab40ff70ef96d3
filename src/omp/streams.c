#include "omp/streams.h"

/* Takes the first free one, so that few streams exist and the first ones share no hardware queue.
 */
static unsigned claim_index(struct offload_streams *streams)
{
	unsigned index = 0;

	while (index != OFFLOAD_SHARED_STREAM &&
	       (streams->in_use[index] || atomic_exchange(&streams->in_use[index], true)))
		index++;
	return index;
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
	const unsigned index = claim_index(streams);
	struct femur_stream *_Atomic *place = &streams->all[index];
	const enum femur_status status = likely(*place) ? FEMUR_OK : create(gpu, place);

	if (status)
		offload_stream_release(streams, index);
	*out_claim = (struct offload_claim){ *place, index };
	return status;
}

enum femur_status offload_stream_serve(struct femur_stream *stream, struct femur_fence *end,
				       bool (*serve)(void *data), void *data)
{
	struct femur_backoff backoff = { 0 };
	enum femur_status status;

	while ((status = femur_fence_poll(end)) == FEMUR_NOT_READY) {
		if (serve(data) || !backoff.polls)
			backoff = femur_device_backoff(stream->device);
		femur_backoff_pause(&backoff);
	}
	femur_fence_release(end);
	if (!status)
		FEMUR_NOTIFY(stream_finished, FEMUR_TOOL_STREAM(stream));
	serve(data);
	return status;
}
