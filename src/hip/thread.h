/* The state that HIP keeps for each thread. */
#ifndef FEMUR_HIP_THREAD_H
#define FEMUR_HIP_THREAD_H

#include "hip/abi.h"
#include "module/kernel.h"
#include "stream/stream.h"

/*
 * The initial-exec model makes each access one instruction. A library that is loaded by dlopen has
 * little such space, so the rest of a thread's state is on the heap.
 */
#define HIP_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct hip_thread {
	hipError_t last_error;
	hipError_t last_result;
	int device;
	bool chose_device;
	bool logged;	  /* True if calls/log.c will report the current call should it fail. */
	uint8_t failures; /* It counts failed calls, and wraps around. */
};

extern HIP_THREAD_LOCAL struct hip_thread hip_thread;

static inline struct femur_device *hip_device(void)
{
	return &femur_machine.devices[hip_thread.device];
}

FEMUR_COLD struct femur_stream *hip_per_thread_stream(void);

#define HIP_MAX_NESTING 64

struct hip_call_configuration {
	/*
	 * Without this alignment, `block` would straddle a boundary that defeats the CPU's store
	 * forwarding.
	 */
	_Alignas(16) dim3 grid, block;
	size_t shared_bytes;
	hipStream_t stream;
};

/*
 * The arguments from hipSetupArgument. One buffer is enough even for nested launches, because a
 * stub sets its arguments only after all of them are evaluated.
 */
struct hip_arguments {
	size_t size;
	char bytes[FEMUR_MAX_KERNARG_BYTES];
};

/* The state that few threads need. It is created at first use, and freed when the thread ends. */
struct hip_thread_extras {
	/* These are hipStreamPerThread on each device. */
	struct femur_stream *streams[FEMUR_MAX_DEVICES];
	unsigned context_count;
	int contexts[HIP_MAX_NESTING]; /* The stack of contexts, as device ordinals. */
	/*
	 * A launch's arguments may themselves launch. These are the configurations of such inner
	 * launches.
	 */
	struct hip_call_configuration configurations[HIP_MAX_NESTING];
	struct hip_arguments *arguments; /* It is allocated at first use. */
};

/* Returns the calling thread's state, or NULL if memory ran out. */
struct hip_thread_extras *hip_thread_extras(void);

#endif
