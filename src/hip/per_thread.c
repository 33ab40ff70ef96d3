/* The entry points for code built with -fgpu-default-stream=per-thread. */
#include "hip/entry.h"

static hipStream_t own(hipStream_t stream)
{
	return stream ? stream : hipStreamPerThread;
}

hipError_t hipLaunchKernel_spt(const void *function, dim3 grid, dim3 block, void **args,
			       size_t shared_size, hipStream_t stream)
{
	return hipLaunchKernel(function, grid, block, args, shared_size, own(stream));
}

hipError_t hipMemcpyAsync_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			      hipStream_t stream)
{
	return hipMemcpyAsync(dst, src, size, kind, own(stream));
}

hipError_t hipMemcpyToSymbolAsync_spt(const void *symbol, const void *src, size_t size,
				      size_t offset, hipMemcpyKind kind, hipStream_t stream)
{
	return hipMemcpyToSymbolAsync(symbol, src, size, offset, kind, own(stream));
}

hipError_t hipMemcpyFromSymbolAsync_spt(void *dst, const void *symbol, size_t size, size_t offset,
					hipMemcpyKind kind, hipStream_t stream)
{
	return hipMemcpyFromSymbolAsync(dst, symbol, size, offset, kind, own(stream));
}

hipError_t hipMemsetAsync_spt(void *dst, int value, size_t size, hipStream_t stream)
{
	return hipMemsetAsync(dst, value, size, own(stream));
}

hipError_t hipStreamQuery_spt(hipStream_t stream)
{
	return hipStreamQuery(own(stream));
}

hipError_t hipStreamSynchronize_spt(hipStream_t stream)
{
	return hipStreamSynchronize(own(stream));
}

hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned int flags)
{
	return hipStreamWaitEvent(own(stream), event, flags);
}

hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned int *flags)
{
	return hipStreamGetFlags(own(stream), flags);
}

hipError_t hipStreamGetPriority_spt(hipStream_t stream, int *priority)
{
	return hipStreamGetPriority(own(stream), priority);
}

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream)
{
	return hipEventRecord(event, own(stream));
}
