/*
 * The program's calls on its streams and events. Each becomes work on the stream, a node of the
 * stream's capture, or an error that a capture causes.
 */
#ifndef FEMUR_RUNTIME_SUBMIT_H
#define FEMUR_RUNTIME_SUBMIT_H

#include "graph/capture_rules.h"

/* Waits for the stream, if `serialize` is a setting that asks for a wait at this `moment`. */
static inline enum femur_status femur_serialize(struct femur_stream *stream, unsigned serialize,
						enum femur_serialize moment)
{
	return unlikely(serialize & moment) ? femur_stream_finish(stream, true) : FEMUR_OK;
}

/* Evaluates `submission` between the waits that the setting `serialize` asks for. */
#define FEMUR_SERIALIZED(stream, serialize, submission) \
	(femur_serialize(stream, serialize, FEMUR_WAIT_BEFORE) \
		 ?: (submission) ?: femur_serialize(stream, serialize, FEMUR_WAIT_AFTER))

FEMUR_API enum femur_status femur_submit_slowly(struct femur_stream *stream,
						const struct femur_operation *operation);

static inline enum femur_status femur_submit(struct femur_stream *stream,
					     const struct femur_operation *operation)
{
	return femur_any_capture() || unlikely(femur_settings.serialize_kernels |
					       femur_settings.serialize_copies)
		       ? femur_submit_slowly(stream, operation)
		       : femur_operation_run(stream, operation);
}

/*
 * Records the event, or waits for it, as `kind` says. In a capture that only makes edges between
 * nodes, unless `external` asks for a node that really records or waits.
 */
FEMUR_API enum femur_status femur_submit_event(struct femur_stream *stream,
					       struct femur_event *event, enum femur_node_kind kind,
					       bool external);
/* Adds work to the stream's capture. It takes over the reference, which is NULL if memory ran out.
 */
enum femur_status femur_capture_work(struct femur_stream *stream, struct femur_node_work *work);

/* Each waits or only polls. After a wait, the memory pools shrink to their thresholds. */
FEMUR_API enum femur_status femur_synchronize_stream(struct femur_stream *stream, bool block);
FEMUR_API enum femur_status femur_synchronize_event(struct femur_event *event, bool block);
FEMUR_API enum femur_status femur_synchronize_device(struct femur_device *device);

/* Takes the event out of any capture first. */
FEMUR_API enum femur_status femur_destroy_event(struct femur_event *event);

#endif
