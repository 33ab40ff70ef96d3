/* Words in memory that a stream writes or waits for. */
#ifndef FEMUR_LAUNCH_VALUE_H
#define FEMUR_LAUNCH_VALUE_H

#include "module/builtin_shape.h"
#include "stream/stream.h"

/* Each wait is for the word, under the mask, to stand in that relation to the value. */
enum femur_value_action {
	FEMUR_VALUE_AWAIT_AT_LEAST = FEMUR_BUILTIN_AWAIT_AT_LEAST,
	FEMUR_VALUE_AWAIT_EQUAL = FEMUR_BUILTIN_AWAIT_EQUAL,
	FEMUR_VALUE_AWAIT_AND = FEMUR_BUILTIN_AWAIT_AND,
	FEMUR_VALUE_AWAIT_NOR = FEMUR_BUILTIN_AWAIT_NOR,
	FEMUR_VALUE_WRITE = FEMUR_BUILTIN_STORE,
};

struct femur_value {
	enum femur_value_action action;
	bool wide; /* The word has 64 bits, not 32. */
	void *address;
	uint64_t value, mask;
};

struct femur_values {
	const struct femur_value *items;
	size_t count;
};

/* The word must be aligned, and in device or pinned memory. */
FEMUR_API enum femur_status femur_value_check(const struct femur_value *value);

FEMUR_API enum femur_status femur_stream_values(struct femur_stream *stream,
						const struct femur_values *values);

#endif
