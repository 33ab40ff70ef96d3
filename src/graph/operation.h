/* One piece of work that an entry layer has checked. A stream runs it, or a graph keeps it. */
#ifndef FEMUR_GRAPH_OPERATION_H
#define FEMUR_GRAPH_OPERATION_H

#include "copy/fill.h"
#include "launch/value.h"
#include "stream/host_function.h"

enum femur_operation_kind {
	FEMUR_OPERATION_LAUNCH,
	FEMUR_OPERATION_COPY,
	FEMUR_OPERATION_FILL,
	FEMUR_OPERATION_HOST_FUNCTION,
	FEMUR_OPERATION_VALUES,
};

#define FEMUR_OPERATION_KINDS (FEMUR_OPERATION_VALUES + 1)

struct femur_operation {
	enum femur_operation_kind kind;
	enum femur_completion completion; /* Only a copy or a fill can be synchronous. */
	/* The caller's own parameters, which a node keeps for the functions that read them back. */
	const void *api_params;
	unsigned api_params_bytes;
	/* For a HIP copy, its hipMemcpyKind plus 1. An update cannot change a value other than 0.
	 */
	unsigned variant;
	union {
		struct femur_launch launch;
		struct femur_copy copy;
		struct femur_fill fill;
		struct femur_host_function call;
		struct femur_values values;
	};
};

static inline enum femur_status femur_operation_run(struct femur_stream *stream,
						    const struct femur_operation *operation)
{
	switch (operation->kind) {
	case FEMUR_OPERATION_LAUNCH:
		return femur_stream_launch(stream, &operation->launch);
	case FEMUR_OPERATION_COPY:
		return femur_copy_run(stream, &operation->copy, operation->completion);
	case FEMUR_OPERATION_FILL:
		return femur_fill_run(stream, &operation->fill, operation->completion);
	case FEMUR_OPERATION_HOST_FUNCTION:
		return femur_stream_add_host_function(stream, &operation->call);
	case FEMUR_OPERATION_VALUES:
		return femur_stream_values(stream, &operation->values);
	}
	return FEMUR_BAD_VALUE;
}

#endif
