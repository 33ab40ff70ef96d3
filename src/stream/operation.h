/* One piece of work, checked by an entry layer: a stream runs it, or a graph keeps it. */
#ifndef FEMUR_STREAM_OPERATION_H
#define FEMUR_STREAM_OPERATION_H

#include "stream/callback.h"
#include "stream/copy.h"
#include "stream/launch.h"
#include "stream/value.h"

enum femur_operation_kind {
	FEMUR_OPERATION_LAUNCH,
	FEMUR_OPERATION_COPY,
	FEMUR_OPERATION_FILL,
	FEMUR_OPERATION_CALL,
	FEMUR_OPERATION_VALUES,
};

struct femur_operation {
	enum femur_operation_kind kind;
	enum femur_completion completion; /* Of a copy or a fill. */
	union {
		struct femur_launch launch;
		struct femur_copy copy;
		struct femur_fill fill;
		struct femur_call call;
		struct femur_values values;
	};
};

static inline enum femur_status femur_stream_run(struct femur_stream *stream,
						 const struct femur_operation *operation)
{
	switch (operation->kind) {
	case FEMUR_OPERATION_LAUNCH:
		return femur_stream_launch(stream, &operation->launch);
	case FEMUR_OPERATION_COPY:
		return femur_stream_copy_box(stream, &operation->copy, operation->completion);
	case FEMUR_OPERATION_FILL:
		return femur_stream_fill_box(stream, &operation->fill, operation->completion);
	case FEMUR_OPERATION_CALL:
		return femur_stream_call(stream, &operation->call);
	default:
		return femur_stream_values(stream, &operation->values);
	}
}

#endif
