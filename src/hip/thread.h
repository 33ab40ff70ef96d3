/* What few threads need. It is made at first use, and freed when the thread ends. */
#ifndef FEMUR_HIP_THREAD_H
#define FEMUR_HIP_THREAD_H

#include "hip/entry.h"
#include "module/kernel.h"

#define HIP_MAX_NESTING 64

struct hip_call_configuration {
	/* Packed, the block would lie across a boundary that stops a store from being forwarded. */
	_Alignas(16) dim3 grid, block;
	size_t shared_bytes;
	hipStream_t stream;
};

/* From hipSetupArgument. One set will do: a stub gives its arguments once all are evaluated. */
struct hip_arguments {
	size_t size;
	char bytes[FEMUR_MAX_KERNARG_BYTES];
};

struct hip_thread_extras {
	struct femur_stream *streams[FEMUR_MAX_DEVICES]; /* hipStreamPerThread */
	unsigned context_count;
	int contexts[HIP_MAX_NESTING]; /* As device ordinals. */
	/* Of launches whose arguments are being evaluated, all but the outermost. */
	struct hip_call_configuration configurations[HIP_MAX_NESTING];
	struct hip_arguments *arguments; /* Made at first use. */
};

/* NULL if memory ran out. */
struct hip_thread_extras *hip_thread_extras(void);

#endif
