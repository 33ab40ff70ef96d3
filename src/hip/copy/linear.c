/* Copies of one run of bytes. */
#include "hip/copy/submit.h"

static bool is_pinned(const void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	return allocation && femur_allocation_on_host(allocation) &&
	       allocation->kind != FEMUR_MEMORY_MANAGED;
}

hipError_t hip_copy_linear(void *to, const void *from, size_t size, hipMemcpyKind kind,
			   struct hip_route route)
{
	struct femur_operation operation = { FEMUR_OPERATION_COPY, route.completion,
					     .copy = femur_linear_copy(to, from, size) };
	struct femur_stream *stream;
	hipError_t error = hip_open_route(route, &stream);

	operation.copy.from_host = kind == hipMemcpyHostToDevice;
	if (!error)
		error = hip_check_linear(to, from, size, kind);
	if (error || !size)
		return error;
	/* A copy that runs now is checked as it runs, and within the host is never asynchronous. */
	if (unlikely(hip_diverted(stream)))
		error = hip_translate(femur_copy_check(&operation.copy));
	else if (kind == hipMemcpyHostToHost ||
		 (kind == hipMemcpyDefault && is_pinned(to) && is_pinned(from)))
		operation.completion = FEMUR_SYNCHRONOUS;
	return error ? error : hip_submit_copy(&route, stream, &operation, NULL);
}

hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind)
{
	return WITH_GPU(hip_copy_linear(dst, src, size, kind, BLOCKING));
}

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			       hipStream_t stream)
{
	return WITH_GPU(hip_copy_linear(dst, src, size, kind, ROUTE(stream, FEMUR_SYNCHRONOUS)));
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			  hipStream_t stream)
{
	return WITH_GPU(hip_copy_linear(dst, src, size, kind, ASYNC(stream)));
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, const void *src, size_t size)
{
	return hipMemcpy(dst, src, size, hipMemcpyHostToDevice);
}

hipError_t hipMemcpyDtoH(void *dst, hipDeviceptr_t src, size_t size)
{
	return hipMemcpy(dst, src, size, hipMemcpyDeviceToHost);
}

hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size)
{
	return hipMemcpy(dst, src, size, hipMemcpyDeviceToDevice);
}

hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, const void *src, size_t size, hipStream_t stream)
{
	return hipMemcpyAsync(dst, src, size, hipMemcpyHostToDevice, stream);
}

hipError_t hipMemcpyDtoHAsync(void *dst, hipDeviceptr_t src, size_t size, hipStream_t stream)
{
	return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToHost, stream);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t size,
			      hipStream_t stream)
{
	return hipMemcpyAsync(dst, src, size, hipMemcpyDeviceToDevice, stream);
}

static hipError_t copy_peer(void *to, int to_device, const void *from, int from_device, size_t size,
			    struct hip_route route)
{
	hipError_t error = hip_route_between(to_device, from_device, &route);

	return error ? error : hip_copy_linear(to, from, size, hipMemcpyDeviceToDevice, route);
}

hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t size)
{
	return WITH_GPU(copy_peer(dst, dst_device, src, src_device, size, BLOCKING));
}

hipError_t hipMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device,
			      size_t size, hipStream_t stream)
{
	return WITH_GPU(copy_peer(dst, dst_device, src, src_device, size, ASYNC(stream)));
}

hipError_t hipMemcpy_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind)
{
	return WITH_GPU(hip_copy_linear(dst, src, size, kind, BLOCKING_SPT));
}

hipError_t hipMemcpyAsync_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			      hipStream_t stream)
{
	return hipMemcpyAsync(dst, src, size, kind, hip_own(stream));
}
