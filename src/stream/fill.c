#include "stream/box_kernel.h"
#include "stream/small.h"
#include "stream/traced.h"
#include "trace/checked.h"

static enum femur_status locate(const struct femur_fill *fill, struct femur_box *out_box)
{
	enum femur_status status = femur_place_locate(fill->to, fill->extent, false, &out_box->to);

	if (status)
		return status;
	if (!out_box->to.allocation)
		return femur_fail(FEMUR_BAD_VALUE, "%p is neither device nor pinned memory",
				  (void *)fill->to.start);
	out_box->from = out_box->to;
	out_box->extent = fill->extent;
	/* A row that ends inside an element would shift the pattern of the next. */
	if (fill->extent.width % fill->element_bytes == 0)
		femur_box_collapse(out_box);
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
	struct femur_box box;

	return femur_extent_empty(fill->extent) ? FEMUR_OK : locate(fill, &box);
}

enum femur_status femur_fill_lower(const struct femur_fill *fill, struct femur_device *device,
				   struct femur_builtin_launch *out_launch)
{
	const uint32_t pattern = pattern_of(fill);
	struct femur_box box;

	out_launch->launch.kernel = NULL;
	if (femur_extent_empty(fill->extent))
		return FEMUR_OK;

	enum femur_status status = locate(fill, &box);

	if (status || !femur_place_reach(&box.to, device))
		return status;
	return femur_box_lower(&box, &pattern, device, out_launch);
}

static enum femur_status run_fill(struct femur_stream *stream, const struct femur_fill *fill,
				  enum femur_completion completion)
{
	const uint32_t pattern = pattern_of(fill);
	struct femur_box box;

	if (femur_extent_empty(fill->extent) ||
	    (completion == FEMUR_ASYNCHRONOUS && femur_extent_linear(fill->extent) &&
	     femur_fill_small(stream, fill->to.start, pattern, fill->extent.width)))
		return FEMUR_OK;

	enum femur_status status = locate(fill, &box);

	if (status)
		return status;
	if (!femur_place_reach(&box.to, stream->device)) {
		struct femur_device *worker = femur_place_worker(&box.to);

		status = worker ? femur_stream_catch_up(stream) : FEMUR_BAD_VALUE;
		return status ? status : femur_box_run(&box, &pattern, worker);
	}

	bool wait = completion == FEMUR_SYNCHRONOUS ||
		    (completion == FEMUR_HOST_SYNCHRONOUS &&
		     femur_place_needs_wait(&box.to, stream->device));

	status = femur_box_launch(&box, &pattern, stream, wait);
	return status || !wait ? status : femur_stream_finish(stream, true);
}

enum femur_status femur_stream_fill_box(struct femur_stream *stream, const struct femur_fill *fill,
					enum femur_completion completion)
{
	struct femur_fence *start = unlikely(femur_tracing) ? femur_trace_open(stream) : NULL;

	FEMUR_TELL_CHECKER(begin, FEMUR_CHECKED(stream), FEMUR_CHECKED_FILL);

	enum femur_status status = run_fill(stream, fill, completion);

	FEMUR_TELL_CHECKER(end);
	if (unlikely(start))
		femur_trace_close(stream, start, status,
				  &(struct femur_copy){ .to = fill->to, .extent = fill->extent });
	return status;
}

enum femur_status femur_stream_fill(struct femur_stream *stream, void *to, uint32_t value,
				    size_t width, size_t count, enum femur_completion completion)
{
	const struct femur_fill fill = {
		{ .start = to }, { femur_bytes_of(count, width), 1, 1 }, value, width
	};

	return femur_stream_fill_box(stream, &fill, completion);
}
