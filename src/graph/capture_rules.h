/*
 * What a capture forbids the program to do. Each femur_capture_allow function returns FEMUR_OK, or
 * the error for doing that now, having invalidated the captures that forbid it. They take the
 * graphs' lock themselves, and cost one load while nothing captures.
 */
#ifndef FEMUR_GRAPH_CAPTURE_RULES_H
#define FEMUR_GRAPH_CAPTURE_RULES_H

#include "graph/capture.h"

/* Sets which captures the calling thread heeds, and returns the mode that it had. */
FEMUR_API enum femur_capture_mode femur_capture_exchange_mode(enum femur_capture_mode mode);

enum femur_capture_question {
	FEMUR_ASK_UNSAFE_CALL,
	FEMUR_ASK_DIRECT_WORK,
	FEMUR_ASK_STREAM_WAIT,
	FEMUR_ASK_EVENT_WAIT,
	FEMUR_ASK_DEVICE_WAIT,
	FEMUR_ASK_NULL_STREAM, /* This one invalidates nothing. */
};

FEMUR_API enum femur_status femur_capture_ask(enum femur_capture_question question, void *subject);

#define FEMUR_CAPTURE_ASK(question, subject) \
	(femur_any_capture() ? femur_capture_ask(FEMUR_ASK_##question, subject) : FEMUR_OK)

/* A call that a graph could not replay, such as hipMalloc. */
#define femur_capture_allow_unsafe_call() FEMUR_CAPTURE_ASK(UNSAFE_CALL, NULL)
/* Giving a stream work that no graph can hold. */
#define femur_capture_allow_direct_work(stream) FEMUR_CAPTURE_ASK(DIRECT_WORK, stream)
/* Waiting for, or only polling, a stream, an event or a device. */
#define femur_capture_allow_stream_wait(stream) FEMUR_CAPTURE_ASK(STREAM_WAIT, stream)
#define femur_capture_allow_event_wait(event) FEMUR_CAPTURE_ASK(EVENT_WAIT, event)
#define femur_capture_allow_device_wait(device) FEMUR_CAPTURE_ASK(DEVICE_WAIT, device)

/* Whether the stream's work would go into a graph, or be an error because of a capture. */
static inline bool femur_capture_affects(const struct femur_stream *stream)
{
	return stream->kind == FEMUR_STREAM_NULL ? FEMUR_CAPTURE_ASK(NULL_STREAM, stream->device)
						 : stream->capture != NULL;
}

#endif
