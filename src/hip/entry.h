/* What every entry point does: start the core, find the device or stream, and report the result. */
#ifndef FEMUR_HIP_ENTRY_H
#define FEMUR_HIP_ENTRY_H

#include "hip/abi.h"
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
	bool observed;	  /* The present call is, and its gate explains a failure. */
	uint8_t failures; /* A count that wraps. */
};

extern HIP_THREAD_LOCAL struct hip_thread hip_thread;

FEMUR_COLD hipError_t hip_translate_failure(enum femur_status status);
FEMUR_COLD void hip_note_failure(hipError_t error, const char *function);
const char *hip_describe_error(hipError_t error);

static inline hipError_t hip_translate(enum femur_status status)
{
	return likely(!status) ? hipSuccess : hip_translate_failure(status);
}

/* As hip_translate, with the caller's own code for one status. */
static inline hipError_t hip_translate_as(enum femur_status status, enum femur_status special,
					  hipError_t error)
{
	return status == special ? error : hip_translate(status);
}

static inline hipError_t hip_report(hipError_t error, const char *function)
{
	hip_thread.last_result = error;
	if (!ABI_KEEPS_LAST_ERROR)
		hip_thread.last_error = hipSuccess;
	if (unlikely(error != hipSuccess && error != hipErrorNotReady))
		hip_note_failure(error, function);
	return error;
}

/* The value that an entry point returns. */
#define REPORT(result) hip_report(result, __func__)
/* The same for one that needs a device: `result` is evaluated only if there is one. */
#define WITH_GPU(result) REPORT(femur_start() ? hip_translate(femur_start()) : (result))
/* And only if `ordinal` names one. */
#define WITH_DEVICE(ordinal, result) \
	WITH_GPU(femur_device_at(ordinal) ? (result) : hipErrorInvalidDevice)

/* Stores a result through a pointer of the program's, and evaluates to the error code. */
#define GIVE(pointer, value) ((pointer) ? (*(pointer) = (value), hipSuccess) : hipErrorInvalidValue)

static inline struct femur_device *hip_device(void)
{
	return &femur_machine.devices[hip_thread.device];
}

FEMUR_COLD struct femur_stream *hip_per_thread_stream(void);

/* NULL if the handle is no stream, or no longer one. */
static inline struct femur_stream *hip_stream(hipStream_t handle)
{
	if (!handle || handle == hipStreamLegacy)
		return femur_null_stream_at(hip_thread.device);
	if (handle == hipStreamPerThread)
		return hip_per_thread_stream();
	return femur_handles_find(&femur_streams, handle);
}

/* What a handle means to the entry points for code built with -fgpu-default-stream=per-thread. */
static inline hipStream_t hip_own(hipStream_t handle)
{
	return handle ? handle : hipStreamPerThread;
}

#endif
