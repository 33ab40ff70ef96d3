#include "copy/fill.h"

#include "copy/host_led.h"
#include "stream/timing.h"

static inline enum femur_status locate(const struct femur_fill *fill, struct femur_copy *out_copy)
{
	out_copy->to = fill->to;

	enum femur_status status =
		femur_pitched_check(femur_pitched_locate(&out_copy->to, false), fill->extent);

	if (status)
		return status;
	if (!out_copy->to.allocation)
		return femur_fail(FEMUR_BAD_VALUE, "%p is neither device nor pinned memory",
				  (void *)fill->to.start);
	out_copy->from = out_copy->to;
	out_copy->extent = fill->extent;
	/* A row that ends inside an element would shift the pattern of the next. */
	if (!femur_extent_linear(fill->extent) && fill->extent.width % fill->element_bytes == 0)
		femur_copy_collapse(out_copy);
	return FEMUR_OK;
}

static uint32_t pattern_of(const struct femur_fill *fill)
{
	return fill->element_bytes == 1	  ? (uint8_t)fill->value * 0x01010101u
	       : fill->element_bytes == 2 ? (uint16_t)fill->value * 0x00010001u
					  : fill->value;
}

enum femur_status femur_fill_check(const struct femur_fill *fill)
{
	struct femur_copy located;

	return femur_extent_empty(fill->extent) ? FEMUR_OK : locate(fill, &located);
}

enum femur_status femur_fill_lower(const struct femur_fill *fill, struct femur_device *device,
				   struct femur_builtin_launch *out_launch)
{
	const uint32_t pattern = pattern_of(fill);
	struct femur_copy located;

	out_launch->launch.kernel = NULL;
	if (femur_extent_empty(fill->extent))
		return FEMUR_OK;

	enum femur_status status = locate(fill, &located);

	if (status || !femur_pitched_reach(&located.to, device) || !femur_has_builtins(device))
		return status;
	return femur_copy_make_launch(&located, &pattern, device, out_launch);
}

static inline enum femur_status run(struct femur_stream *stream, const struct femur_fill *fill,
				    enum femur_completion completion)
{
	const uint32_t pattern = pattern_of(fill);
	struct femur_copy located;
	enum femur_status status = locate(fill, &located);

	if (status)
		return status;

	const bool waits = femur_completion_waits(completion, &located.to, stream->device);

	if (unlikely(!femur_pitched_reach(&located.to, stream->device) ||
		     !femur_has_builtins(stream->device))) {
		if (!femur_pitched_worker(&located.to))
			return FEMUR_BAD_VALUE;
		return waits ? femur_stream_drain(stream)
				       ?: femur_copy_now(&located, &pattern, stream->device)
			     : femur_copy_in_host_function(&located, &pattern, stream);
	}
	status = femur_copy_by_kernel(&located, &pattern, stream, waits);
	return status || !waits ? status : femur_stream_finish(stream, true);
}

struct femur_tool_work femur_fill_for_tools(const struct femur_stream *stream,
					    const struct femur_fill *fill)
{
	return (struct femur_tool_work){ FEMUR_TOOL_FILL, *FEMUR_TOOL_STREAM(stream), "fill",
					 .bytes = femur_extent_bytes(fill->extent),
					 .to = fill->to.start };
}

enum femur_status femur_fill_run(struct femur_stream *stream, const struct femur_fill *fill,
				 enum femur_completion completion)
{
	if (femur_extent_empty(fill->extent))
		return FEMUR_OK;
	if (!femur_any_tool())
		return run(stream, fill, completion);

	const struct femur_tool_work work = femur_fill_for_tools(stream, fill);
	struct femur_fence *start = femur_timing_begin(stream, &work);

	return femur_timing_end(stream, &work, start, run(stream, fill, completion));
}
