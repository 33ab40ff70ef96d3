/* The state that HIP keeps for each thread. */
#ifndef FEMUR_HIP_THREAD_H
#define FEMUR_HIP_THREAD_H

#include "hip/abi.h"
#include "module/kernel.h"
#include "stream/stream.h"

/*
 * The initial-exec model makes each access one instruction. Its space is scarce in a library that
 * is opened late, so all else that a thread has is on the heap.
 */
#define HIP_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct hip_thread {
	hipError_t last_error;
	hipError_t last_result;
	int device;
	bool chose_device;
	bool logged;	  /* If the present call fails, calls/log.c will say so. */
	uint8_t failures; /* This count wraps. */
};

extern HIP_THREAD_LOCAL struct hip_thread hip_thread;

static inline struct femur_device *hip_device(void)
{
	return &femur_machine.devices[hip_thread.device];
}

FEMUR_COLD struct femur_stream *hip_per_thread_stream(void);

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

/* What few threads need. It is made at first use, and freed when the thread ends. */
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
