/* Chooses a copy's route and runs it. The architecture page says what a new route needs. */
#include "copy/copy.h"

#include "copy/dma.h"
#include "copy/host_led.h"
#include "copy/pinned.h"
#include "copy/staged.h"
#include "copy/staging.h"
#include "stream/timing.h"

enum route {
	ROUTE_KERNEL,
	ROUTE_PAYLOAD, /* A kernel that gets a small pageable source along with its arguments. */
	ROUTE_DMA,
	ROUTE_STAGED,
	ROUTE_PINNED, /* The caller pins pageable memory, once it has waited for the stream. */
	/* In the last two, the host leads the copy: see host_led.c. */
	ROUTE_AFTER_DRAIN, /* The caller does so, once it has waited for the stream. */
	ROUTE_IN_HOST_FUNCTION,
};

static bool suits_payload(const struct femur_copy *copy)
{
	const struct femur_extent extent = copy->extent;

	return !copy->from.allocation && femur_extent_bytes(extent) <= FEMUR_MAX_PAYLOAD_BYTES &&
	       (extent.height == 1 || copy->from.row_pitch == extent.width) &&
	       (extent.depth == 1 || copy->from.slice_pitch == extent.width * extent.height);
}

/* A large upload is faster if the host leads it, but it then has to wait for the stream. */
static enum route route_for_upload(const struct femur_copy *copy, struct femur_stream *stream,
				   bool waits)
{
	if (suits_payload(copy) && femur_has_builtins(stream->device))
		return ROUTE_PAYLOAD;
	if (!femur_copy_is_pinnable(copy, stream->device))
		return ROUTE_STAGED;
	return waits || copy->extent.width > FEMUR_STAGING_BYTES_PER_STREAM ||
			       !femur_stream_finish(stream, false)
		       ? ROUTE_PINNED
		       : ROUTE_STAGED;
}

static inline enum route route_without_pageable(const struct femur_copy *copy,
						const struct femur_device *device, bool waits)
{
	if (waits && femur_pitched_on_host(&copy->to) && femur_pitched_on_host(&copy->from))
		return ROUTE_AFTER_DRAIN;
	if (!femur_pitched_reach(&copy->to, device) || !femur_pitched_reach(&copy->from, device) ||
	    (!femur_has_builtins(device) && !femur_copy_suits_dma(copy, device)))
		return waits ? ROUTE_AFTER_DRAIN : ROUTE_IN_HOST_FUNCTION;
	if (!femur_copy_suits_dma(copy, device))
		return ROUTE_KERNEL;
	return waits ? ROUTE_AFTER_DRAIN : ROUTE_DMA;
}

static inline enum route choose_route(const struct femur_copy *copy, struct femur_stream *stream,
				      enum femur_completion completion, bool waits)
{
	const struct femur_pitched *other = copy->to.allocation ? &copy->to : &copy->from;

	if (likely(copy->to.allocation && copy->from.allocation))
		return route_without_pageable(copy, stream->device, waits);
	if (completion == FEMUR_FULLY_ASYNCHRONOUS)
		return ROUTE_IN_HOST_FUNCTION;
	if (femur_pitched_on_host(other) || !femur_pitched_reach(other, stream->device))
		return ROUTE_AFTER_DRAIN;
	/* Without kernels, a stream can reach a staging buffer only with its own DMA engine. */
	if (!femur_has_builtins(stream->device) &&
	    (!femur_copy_fits_dma(copy) || femur_pitched_gpu(other) != stream->device))
		return ROUTE_AFTER_DRAIN;
	if (copy->to.allocation)
		return route_for_upload(copy, stream, waits);
	return copy->extent.width >= femur_settings.dma_from_bytes && femur_copy_fits_dma(copy)
		       ? ROUTE_AFTER_DRAIN
		       : ROUTE_STAGED;
}

static enum femur_status run_route(enum route route, const struct femur_copy *copy,
				   struct femur_stream *stream, bool waits)
{
	enum femur_status status = FEMUR_OK;

	switch (route) {
	case ROUTE_KERNEL:
	case ROUTE_PAYLOAD:
		status = femur_copy_by_kernel(copy, NULL, stream, waits);
		break;
	case ROUTE_DMA:
		return femur_copy_by_dma(copy, stream);
	case ROUTE_STAGED:
		status = femur_copy_staged(copy, stream->device, stream);
		/* A download has waited for its last piece, and so for the stream. */
		waits &= copy->to.allocation != NULL;
		break;
	case ROUTE_PINNED:
		return femur_stream_drain(stream) ?: femur_copy_pinned(*copy, stream->device);
	case ROUTE_AFTER_DRAIN:
		return femur_stream_drain(stream) ?: femur_copy_now(copy, NULL, stream->device);
	case ROUTE_IN_HOST_FUNCTION:
		return femur_copy_in_host_function(copy, NULL, stream);
	}
	return status || !waits ? status : femur_stream_finish(stream, true);
}

static inline enum femur_status check_and_collapse(struct femur_copy *copy)
{
	enum femur_status status = femur_pitched_check(&copy->to, copy->extent)
					   ?: femur_pitched_check(&copy->from, copy->extent);

	if (!status && !femur_extent_linear(copy->extent))
		femur_copy_collapse(copy);
	return status;
}

enum femur_status femur_copy_check(const struct femur_copy *copy)
{
	struct femur_copy checked = *copy;

	return femur_extent_empty(copy->extent) ? FEMUR_OK : check_and_collapse(&checked);
}

enum femur_status femur_copy_lower(const struct femur_copy *copy, struct femur_device *device,
				   struct femur_builtin_launch *out_launch)
{
	struct femur_copy checked = *copy;

	out_launch->launch.kernel = NULL;
	if (femur_extent_empty(copy->extent))
		return FEMUR_OK;

	enum femur_status status = check_and_collapse(&checked);

	if (status || !checked.to.allocation || !checked.from.allocation ||
	    route_without_pageable(&checked, device, false) != ROUTE_KERNEL ||
	    femur_source_changes_unseen(&checked))
		return status;
	return femur_copy_make_launch(&checked, NULL, device, out_launch);
}

struct femur_tool_work femur_copy_for_tools(const struct femur_stream *stream,
					    const struct femur_copy *copy)
{
	static const char *const names[2][2] = { { "device to device", "device to host" },
						 { "host to device", "host to host" } };
	const bool from_host = femur_pitched_on_host(&copy->from);
	const bool to_host = femur_pitched_on_host(&copy->to);

	return (struct femur_tool_work){
		FEMUR_TOOL_COPY,
		*FEMUR_TOOL_STREAM(stream),
		names[from_host][to_host],
		.bytes = femur_extent_bytes(copy->extent),
		.to = copy->to.start,
		.from = copy->from.start,
		.from_host = from_host,
		.to_host = to_host,
		.pageable = !copy->from.allocation || !copy->to.allocation,
		.pitched = !femur_extent_linear(copy->extent),
	};
}

static FEMUR_COLD enum femur_status run_for_tools(enum route route, const struct femur_copy *copy,
						  struct femur_stream *stream, bool waits)
{
	const struct femur_tool_work work = femur_copy_for_tools(stream, copy);
	struct femur_fence *start = femur_timing_begin(stream, &work);
	enum femur_status status = run_route(route, copy, stream, waits);

	/* The bytes have arrived, and so the stream's earlier work is over. */
	if (!status && (route == ROUTE_PINNED || route == ROUTE_AFTER_DRAIN ||
			(route == ROUTE_STAGED && !copy->to.allocation)))
		FEMUR_NOTIFY(stream_finished, &work.stream);
	return femur_timing_end(stream, &work, start, status);
}

enum femur_status femur_copy_run(struct femur_stream *stream, const struct femur_copy *copy,
				 enum femur_completion completion)
{
	struct femur_copy checked = *copy;

	if (femur_extent_empty(copy->extent))
		return FEMUR_OK;

	enum femur_status status = check_and_collapse(&checked);

	if (status)
		return status;

	const bool waits = femur_completion_waits(completion, &copy->to, stream->device) ||
			   femur_completion_waits(completion, &copy->from, stream->device);
	const enum route route = choose_route(&checked, stream, completion, waits);

	if (completion == FEMUR_ASYNCHRONOUS_BEFORE_FENCE && route == ROUTE_PAYLOAD &&
	    !femur_any_tool())
		return femur_copy_by_kernel(&checked, NULL, stream, true);
	return (femur_any_tool() ? run_for_tools : run_route)(route, &checked, stream, waits);
}

enum femur_status femur_copy_run_between(struct femur_stream *stream, const struct femur_copy *copy,
					 struct femur_stream *const others[2])
{
	return femur_stream_await_stream(stream, others[0])
		       ?: femur_stream_await_stream(stream, others[1])
		       ?: femur_copy_run(stream, copy, FEMUR_ASYNCHRONOUS)
		       ?: femur_stream_await_stream(others[0], stream)
		       ?: femur_stream_await_stream(others[1], stream);
}
