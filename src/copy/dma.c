#include "copy/dma.h"

#include "copy/kernel.h"
#include "queue/dma.h"

/*
 * A copy that the host has to start loses the time that a thread takes to wake. A smaller copy is
 * better off as a kernel then. The figure has not been tuned on hardware.
 */
#define STARTED_BY_HOST_FROM_BYTES MIB(1)

/* ROCr may use the engine of either end's GPU, so each must reach the other's memory. */
bool femur_copy_suits_dma(const struct femur_copy *copy, const struct femur_device *device)
{
	const bool with_host =
		femur_pitched_on_host(&copy->to) || femur_pitched_on_host(&copy->from);

	const size_t least =
		with_host ? femur_settings.dma_from_bytes : femur_settings.peer_dma_from_bytes;

	if ((copy->extent.width < least && femur_has_builtins(device)) ||
	    !femur_copy_fits_dma(copy))
		return false;

	struct femur_device *receiver = femur_pitched_gpu(&copy->to);
	struct femur_device *sender = femur_pitched_gpu(&copy->from);

	if (receiver == sender || (receiver != device && sender != device))
		return false;
	return !receiver || !sender ||
	       (femur_pitched_reach(&copy->to, sender) &&
		femur_pitched_reach(&copy->from, receiver));
}

static struct femur_dma_end dma_end(const struct femur_pitched *end)
{
	return (struct femur_dma_end){ femur_pitched_for_gpu(end), end->allocation->device,
				       femur_pitched_on_host(end) };
}

static struct femur_dma_copy dma_copy(const struct femur_copy *copy)
{
	return (struct femur_dma_copy){ dma_end(&copy->to), dma_end(&copy->from),
					copy->extent.width };
}

enum femur_status femur_copy_start_dma(const struct femur_copy *copy, struct femur_fence **out_done)
{
	const struct femur_dma_copy dma = dma_copy(copy);

	return femur_dma_start(&dma, out_done);
}

enum femur_status femur_copy_by_dma(const struct femur_copy *copy, struct femur_stream *stream)
{
	const struct femur_dma_copy dma = dma_copy(copy);
	struct femur_fence *before, *done;
	enum femur_status status = femur_stream_fence(stream, &before);

	if (status)
		return status;

	/* There can be any number of deferred queues, and ROCr's thread would watch each. */
	const bool may_stay = (dma.size >= STARTED_BY_HOST_FROM_BYTES &&
			       !(before && femur_queue_is_deferred(before->point.queue))) ||
			      !femur_has_builtins(stream->device);

	status = femur_dma_start_after(&dma, before, may_stay, &done);
	if (status == FEMUR_NOT_READY)
		status = femur_copy_by_kernel(copy, NULL, stream, false);
	else if (!status)
		status = femur_stream_await_started(stream, done);
	femur_fence_release(before);
	return status;
}
