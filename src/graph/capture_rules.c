#include "graph/capture_rules.h"

static _Thread_local enum femur_capture_mode thread_mode;

enum femur_capture_mode femur_capture_exchange_mode(enum femur_capture_mode mode)
{
	const enum femur_capture_mode old = thread_mode;

	thread_mode = mode;
	return old;
}

static enum femur_status allow_unsafe_call(void)
{
	bool forbidden = false;

	for (struct femur_capture_sequence *each = femur_capture_sequences;
	     each && thread_mode != FEMUR_CAPTURE_RELAXED; each = each->next) {
		if (pthread_equal(each->thread, pthread_self())
			    ? each->mode != FEMUR_CAPTURE_RELAXED
			    : each->mode == FEMUR_CAPTURE_GLOBAL &&
				      thread_mode == FEMUR_CAPTURE_GLOBAL)
			forbidden = each->invalidated = true;
	}
	return forbidden ? femur_fail(FEMUR_CAPTURE_FORBIDS, "a capture forbids this call")
			 : FEMUR_OK;
}

/* Whether any stream of the device is capturing, or with `only_blocking`, any blocking stream. */
static bool captures(const struct femur_device *device, bool only_blocking, bool invalidates)
{
	bool found = false;

	for (struct femur_capture_sequence *each = femur_capture_sequences; each;
	     each = each->next) {
		for (const struct femur_capture *part = each->origin; part; part = part->next) {
			if (!part->stream || part->stream->device != device ||
			    (only_blocking && part->stream->kind != FEMUR_STREAM_BLOCKING))
				continue;
			found = true;
			each->invalidated |= invalidates;
		}
	}
	return found;
}

static enum femur_status allow_null_stream(const struct femur_device *device, bool invalidates)
{
	if (!captures(device, true, invalidates))
		return FEMUR_OK;
	return femur_fail(FEMUR_CAPTURE_NULL_STREAM,
			  "the null stream would follow a blocking stream that is capturing");
}

static enum femur_status allow_direct_work(const struct femur_stream *stream)
{
	if (stream->kind == FEMUR_STREAM_NULL)
		return allow_null_stream(stream->device, true);
	if (!stream->capture)
		return FEMUR_OK;
	stream->capture->sequence->invalidated = true;
	return femur_fail(FEMUR_CAPTURE_FORBIDS, "the stream is capturing");
}

static bool may_concern(const struct femur_stream *stream)
{
	return stream->capture || stream->kind == FEMUR_STREAM_NULL;
}

static enum femur_status answer(enum femur_capture_question question, void *subject)
{
	const struct femur_device *device = subject;
	const struct femur_event *event = subject;

	switch (question) {
	case FEMUR_ASK_UNSAFE_CALL:
		return allow_unsafe_call();
	case FEMUR_ASK_DIRECT_WORK:
		return allow_direct_work(subject);
	case FEMUR_ASK_STREAM_WAIT:
		return may_concern(subject) ? allow_direct_work(subject) : allow_unsafe_call();
	case FEMUR_ASK_EVENT_WAIT:
		if (!event->captured)
			return FEMUR_OK;
		event->captured->sequence->invalidated = true;
		return femur_fail(FEMUR_CAPTURE_EVENT, "the event was recorded in a capture");
	case FEMUR_ASK_DEVICE_WAIT:
		if (!captures(device, false, true))
			return FEMUR_OK;
		return femur_fail(FEMUR_CAPTURE_FORBIDS, "a stream of device %d is capturing",
				  device->ordinal);
	case FEMUR_ASK_NULL_STREAM:
		return allow_null_stream(device, false);
	}
	return FEMUR_OK;
}

enum femur_status femur_capture_ask(enum femur_capture_question question, void *subject)
{
	/* Other streams go on working at full speed while one captures. */
	if (question == FEMUR_ASK_DIRECT_WORK && !may_concern(subject))
		return FEMUR_OK;
	femur_graphs_lock();

	enum femur_status status = answer(question, subject);

	femur_graphs_unlock();
	return status;
}
