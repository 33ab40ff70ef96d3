#include "hip/copy/submit.h"

hipError_t hip_mode_between(int to_device, int from_device, struct hip_copy_mode *mode)
{
	struct femur_device *to = femur_device_at(to_device), *from = femur_device_at(from_device);

	if (mode->completion == FEMUR_HOST_SYNCHRONOUS) {
		mode->peers[0] = to;
		mode->peers[1] = from;
	}
	return to && from ? hipSuccess : hipErrorInvalidDevice;
}

static hipError_t submit(const struct hip_copy_mode *mode, struct femur_stream *stream,
			 const struct femur_operation *operation)
{
	if (likely(!mode->peers[0]))
		return hip_submit(stream, operation);

	struct femur_stream *const others[] = { femur_null_stream(mode->peers[0]),
						femur_null_stream(mode->peers[1]) };
	hipError_t error = hip_check_direct_work(stream);

	for (size_t i = 0; i < COUNT_OF(others) && !error; i++)
		error = hip_check_direct_work(others[i]);
	return error ? error
		     : hip_translate(FEMUR_SERIALIZED(
			       stream, femur_settings.serialize_copies,
			       femur_copy_run_between(stream, &operation->copy, others)));
}

static bool is_pinned(const struct femur_allocation *allocation)
{
	return allocation && femur_allocation_on_host(allocation) &&
	       allocation->kind != FEMUR_MEMORY_MANAGED;
}

hipError_t hip_copy_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			   struct hip_copy_mode mode)
{
	struct femur_operation operation;
	struct femur_stream *stream;
	hipError_t error = hip_mode_stream(mode, &stream)
				   ?: hip_locate_linear(to, from, size, kind, &operation.copy);

	if (error || !size)
		return error;
	operation.kind = FEMUR_OPERATION_COPY;
	operation.completion = mode.completion;
	operation.api_params = NULL;
	operation.api_params_bytes = operation.variant = 0;
	/* Unless it is captured, a copy within the host is never asynchronous. */
	if (unlikely(kind == hipMemcpyHostToHost ||
		     (kind == hipMemcpyDefault && is_pinned(operation.copy.to.allocation) &&
		      is_pinned(operation.copy.from.allocation))) &&
	    !femur_capture_affects(stream))
		operation.completion = FEMUR_SYNCHRONOUS;
	return submit(&mode, stream, &operation);
}

hipError_t hip_copy_box(const struct hip_box *box, struct hip_copy_mode mode)
{
	struct femur_operation operation = { .completion = mode.completion };
	hipMemcpy3DParms params;
	struct femur_stream *stream;
	hipError_t error =
		hip_mode_stream(mode, &stream) ?: hip_describe_ends(box, &params, &operation.copy);

	if (error || !operation.copy.extent.width)
		return error;
	hip_attach_copy_params(&operation, &params);
	/*
	 * As in AMD's runtime, a blocking copy with an array waits even if it touches no host
	 * memory.
	 */
	if (mode.completion == FEMUR_HOST_SYNCHRONOUS && (box->to.array || box->from.array))
		operation.completion = FEMUR_SYNCHRONOUS;
	return submit(&mode, stream, &operation);
}
