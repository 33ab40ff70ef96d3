/* The calls that recordings forbid, although they name no stream or event of theirs. */
#include "graph/capture.h"

enum femur_status femur_capture_allow_unsafe(enum femur_capture_mode mode)
{
	bool forbidden = false;

	for (struct femur_recording *each = femur_recordings; each && mode != FEMUR_CAPTURE_RELAXED;
	     each = each->next) {
		if (pthread_equal(each->thread, pthread_self())
			    ? each->mode != FEMUR_CAPTURE_RELAXED
			    : each->mode == FEMUR_CAPTURE_GLOBAL && mode == FEMUR_CAPTURE_GLOBAL)
			forbidden = each->spoilt = true;
	}
	return forbidden ? femur_fail(FEMUR_CAPTURE_FORBIDS, "a capture forbids this call")
			 : FEMUR_OK;
}

enum femur_status femur_capture_allow_direct_work(struct femur_stream *stream)
{
	struct femur_capture *capture = stream->capture;

	if (stream->kind == FEMUR_STREAM_NULL)
		return femur_capture_allow_null_stream(stream->device, true);
	if (!capture)
		return FEMUR_OK;
	capture->recording->spoilt = true;
	return femur_fail(FEMUR_CAPTURE_FORBIDS, "the stream is capturing");
}

enum femur_status femur_capture_allow_stream_wait(struct femur_stream *stream,
						  enum femur_capture_mode mode)
{
	return stream->capture || stream->kind == FEMUR_STREAM_NULL
		       ? femur_capture_allow_direct_work(stream)
		       : femur_capture_allow_unsafe(mode);
}

/* Whether a stream of the device, or only a blocking one, is capturing. */
static bool captures(const struct femur_device *device, bool only_blocking, bool spoils)
{
	bool found = false;

	for (struct femur_recording *each = femur_recordings; each; each = each->next) {
		for (const struct femur_capture *part = each->origin; part; part = part->next) {
			if (!part->stream || part->stream->device != device ||
			    (only_blocking && part->stream->kind != FEMUR_STREAM_BLOCKING))
				continue;
			found = true;
			each->spoilt |= spoils;
		}
	}
	return found;
}

enum femur_status femur_capture_allow_device_wait(const struct femur_device *device)
{
	if (!captures(device, false, true))
		return FEMUR_OK;
	return femur_fail(FEMUR_CAPTURE_FORBIDS, "a stream of device %d is capturing",
			  device->ordinal);
}

enum femur_status femur_capture_allow_null_stream(const struct femur_device *device, bool spoils)
{
	if (!captures(device, true, spoils))
		return FEMUR_OK;
	return femur_fail(FEMUR_CAPTURE_NULL_STREAM,
			  "the null stream would follow a blocking stream that is capturing");
}
