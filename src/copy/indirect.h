/* Copies whose addresses are read from memory when their turn in the stream comes. */
#ifndef FEMUR_COPY_INDIRECT_H
#define FEMUR_COPY_INDIRECT_H

#include "stream/stream.h"

/* An end that is indirect is the address of a pointer to the bytes. */
struct femur_indirect_copy {
	void *to, *from;
	bool to_is_indirect, from_is_indirect;
	size_t size;
};

FEMUR_API enum femur_status femur_indirect_copy_check(const struct femur_indirect_copy *copy);
/* If a pointer turns out to be bad, the device has faulted. */
FEMUR_API enum femur_status femur_indirect_copy_run(struct femur_stream *stream,
						    const struct femur_indirect_copy *copy);

#endif
