#include "copy/dma.h"

#include "copy/kernel.h"
#include "queue/dma.h"

/* ROCr may use the engine of either end's GPU, so each must reach the other's memory. */
bool femur_copy_suits_dma(const struct femur_copy *copy, const struct femur_device *device)
{
	if (copy->extent.width < FEMUR_DMA_FROM_BYTES || !femur_copy_fits_dma(copy))
		return false;

	struct femur_device *receiver = femur_pitched_gpu(&copy->to);
	struct femur_device *sender = femur_pitched_gpu(&copy->from);

	if (receiver == sender || (receiver != device && sender != device))
		return false;
	return !receiver || !sender ||
	       (femur_pitched_reach(&copy->to, sender) &&
		femur_pitched_reach(&copy->from, receiver));
}

static hsa_agent_t owner_of(const struct femur_pitched *end)
{
	const struct femur_device *device = end->allocation->device;

	return femur_pitched_on_host(end) ? device->host->agent : device->agent;
}

enum femur_status femur_copy_start_dma(const struct femur_copy *copy, struct femur_device *device,
				       struct femur_fence *after, struct femur_fence **out_done)
{
	const struct femur_dma_copy dma = { femur_pitched_for_gpu(&copy->to),
					    femur_pitched_for_gpu(&copy->from), copy->extent.width,
					    owner_of(&copy->to), owner_of(&copy->from) };

	return femur_dma_start(device, &dma, after, out_done);
}

enum femur_status femur_copy_by_dma(const struct femur_copy *copy, struct femur_stream *stream)
{
	struct femur_fence *before, *done;
	enum femur_status status = femur_stream_fence(stream, false, &before);

	if (status)
		return status;
	/* An engine serves all streams in order, so it is given nothing that may wait for long. */
	if (before && before->host_dependent)
		status = femur_copy_by_kernel(copy, NULL, stream, false);
	else
		status = femur_copy_start_dma(copy, stream->device, before, &done)
				 ?: femur_stream_await_started(stream, done);
	femur_fence_release(before);
	return status;
}
