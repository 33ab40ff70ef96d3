/* What every entry point does: start the core, find the device or stream, and report the result. */
#ifndef FEMUR_HIP_ENTRY_H
#define FEMUR_HIP_ENTRY_H

#include "hip/error.h"
#include "runtime/start.h"
#include "runtime/submit.h"

/* The value that an entry point returns. */
#define REPORT(result) hip_report(result, __func__)
/* The same for one that needs a device: `result` is evaluated only if there is one. */
#define WITH_GPU(result) REPORT(femur_start() ? hip_translate(femur_start()) : (result))
/* And only if `ordinal` names one. */
#define WITH_DEVICE(ordinal, result) \
	WITH_GPU(femur_device_at(ordinal) ? (result) : hipErrorInvalidDevice)

/* Runs the operation on the stream, or captures it. */
static inline hipError_t hip_submit(struct femur_stream *stream,
				    const struct femur_operation *operation)
{
	return hip_translate(femur_submit(stream, operation));
}

/* These two return the error, if any, that a capture makes of such a call: see capture_rules.h. */
#define hip_check_unsafe_call() hip_translate(femur_capture_allow_unsafe_call())
#define hip_check_direct_work(stream) hip_translate(femur_capture_allow_direct_work(stream))

/* NULL if the handle is no stream, or no longer one. */
static inline struct femur_stream *hip_stream(hipStream_t handle)
{
	if (!handle || handle == hipStreamLegacy)
		return femur_null_stream(hip_device());
	if (handle == hipStreamPerThread)
		return hip_per_thread_stream();
	return femur_handles_find(&femur_streams, handle);
}

/* What a handle means to the entry points for code built with -fgpu-default-stream=per-thread. */
static inline hipStream_t hip_per_thread_default(hipStream_t handle)
{
	return handle ? handle : hipStreamPerThread;
}

#endif
