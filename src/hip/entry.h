/* What every entry point does: start the core, find the device or stream, and report the result. */
#ifndef FEMUR_HIP_ENTRY_H
#define FEMUR_HIP_ENTRY_H

#include "hip/error.h"
#include "runtime/start.h"
#include "runtime/submit.h"

/* Records `result` as the thread's last error, and evaluates to it. Entry points return this. */
#define REPORT(result) hip_report(result, __func__)
/* As REPORT, but it starts the runtime first, and evaluates `result` only if there is a GPU. */
#define WITH_GPU(result) \
	REPORT(likely(femur_machine.ready) || hip_start() ? (result) : hip_start_failure())
/*
 * As WITH_GPU, for the calls that load code and look names up in it. Programs try those to see
 * whether they work. CUDA has them in its driver API, so a failure does not become the last error.
 */
#define AS_DRIVER_CALL(result) \
	__extension__({ \
		const hipError_t earlier_ = hip_thread.last_error, result_ = WITH_GPU(result); \
\
		if (ABI_KEEPS_LAST_ERROR) \
			hip_thread.last_error = earlier_; \
		result_; \
	})
/* As WITH_GPU, but `ordinal` must also name a device. */
#define WITH_DEVICE(ordinal, result) \
	WITH_GPU(femur_device_at(ordinal) ? (result) : hipErrorInvalidDevice)

/* Runs the operation on the stream, or captures it. */
static inline hipError_t hip_submit(struct femur_stream *stream,
				    const struct femur_operation *operation)
{
	return hip_translate(femur_submit(stream, operation));
}

/*
 * These return an error if a stream capture forbids the call. graph/capture_rules.h has the rules.
 */
#define hip_check_unsafe_call() hip_translate(femur_capture_allow_unsafe_call())
#define hip_check_direct_work(stream) hip_translate(femur_capture_allow_direct_work(stream))

/* Returns the stream that a handle stands for, or NULL if it is not a live stream. */
static inline struct femur_stream *hip_stream(hipStream_t handle)
{
	if (!handle || handle == hipStreamLegacy)
		return femur_null_stream(hip_device());
	if (handle == hipStreamPerThread)
		return hip_per_thread_stream();
	return femur_handles_find(&femur_streams, handle);
}

/* Whether the stream takes work, waits and captures. `if_dead` is the error if it is NULL. */
static inline hipError_t hip_check_stream(const struct femur_stream *stream, hipError_t if_dead)
{
	return unlikely(!stream)	    ? if_dead
	       : unlikely(stream->detached) ? hipErrorStreamDetached
					    : hipSuccess;
}

/* Evaluates `result` if the stream passes that check, with the error that most functions give. */
#define ON_STREAM(stream, result) (hip_check_stream(stream, hipErrorContextIsDestroyed) ?: (result))

/*
 * In code built with -fgpu-default-stream=per-thread, a null handle means the thread's own stream.
 */
static inline hipStream_t hip_per_thread_default(hipStream_t handle)
{
	return handle ? handle : hipStreamPerThread;
}

#endif
