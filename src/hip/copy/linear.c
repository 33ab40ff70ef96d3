/* Copies of contiguous bytes. */
#include "hip/copy/submit.h"

hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind)
{
	return WITH_GPU(hip_copy_linear(dst, src, size, kind, BLOCKING));
}

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			       hipStream_t stream)
{
	return WITH_GPU(
		hip_copy_linear(dst, src, size, kind, COPY_MODE(stream, FEMUR_SYNCHRONOUS)));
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
			    struct hip_copy_mode mode)
{
	hipError_t error = hip_mode_between(to_device, from_device, &mode);

	return error ? error : hip_copy_linear(to, from, size, hipMemcpyDeviceToDevice, mode);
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
