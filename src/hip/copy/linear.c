/* Copies and fills. Directions are checked, but what a pointer is decides, as in AMD's runtime. */
#include "stream/copy.h"

#include "hip/entry.h"
#include "module/registry.h"

#define BLOCKING FEMUR_HOST_SYNCHRONOUS
#define ASYNC FEMUR_ASYNCHRONOUS

static hipError_t copy(void *to, const void *from, size_t size, hipMemcpyKind kind,
		       hipStream_t handle, enum femur_completion completion)
{
	struct femur_stream *stream = hip_stream(handle);

	if (!stream)
		return hipErrorContextIsDestroyed;
	if (!size)
		return hipSuccess;
	if (!to || !from)
		return hipErrorInvalidValue;
	if ((unsigned)kind > hipMemcpyDefault && kind != hipMemcpyDeviceToDeviceNoCU)
		return hipErrorInvalidMemcpyDirection;
	/* A pointer that is said to be a device's and is not would be read or written by the CPU.
	 */
	if (kind != hipMemcpyHostToHost && kind != hipMemcpyDefault && !femur_map_find(to) &&
	    !femur_map_find(from))
		return femur_fail(hipErrorInvalidValue, "neither %p nor %p is device memory", to,
				  from);
	return hip_translate(femur_stream_copy(stream, to, from, size, completion));
}

hipError_t hipMemcpy(void *dst, const void *src, size_t size, hipMemcpyKind kind)
{
	return WITH_GPU(copy(dst, src, size, kind, NULL, BLOCKING));
}

hipError_t hipMemcpyWithStream(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			       hipStream_t stream)
{
	return WITH_GPU(copy(dst, src, size, kind, stream, FEMUR_SYNCHRONOUS));
}

hipError_t hipMemcpyAsync(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			  hipStream_t stream)
{
	return WITH_GPU(copy(dst, src, size, kind, stream, ASYNC));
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
			    hipStream_t stream, enum femur_completion completion)
{
	if (!femur_device_at(to_device) || !femur_device_at(from_device))
		return hipErrorInvalidDevice;
	return copy(to, from, size, hipMemcpyDeviceToDevice, stream, completion);
}

hipError_t hipMemcpyPeer(void *dst, int dst_device, const void *src, int src_device, size_t size)
{
	return WITH_GPU(copy_peer(dst, dst_device, src, src_device, size, NULL, BLOCKING));
}

hipError_t hipMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device,
			      size_t size, hipStream_t stream)
{
	return WITH_GPU(copy_peer(dst, dst_device, src, src_device, size, stream, ASYNC));
}

static hipError_t find_variable(const void *symbol, struct femur_allocation **out_variable)
{
	return hip_translate_as(femur_registry_variable(symbol, hip_device(), out_variable),
				FEMUR_NO_SYMBOL, hipErrorInvalidSymbol);
}

static hipError_t give_variable(void **address, size_t *size, const void *symbol)
{
	struct femur_allocation *variable;
	hipError_t error =
		address || size ? find_variable(symbol, &variable) : hipErrorInvalidValue;

	if (error)
		return error;
	return address ? GIVE(address, variable->base) : GIVE(size, variable->size);
}

hipError_t hipGetSymbolAddress(void **ptr, const void *symbol)
{
	return WITH_GPU(give_variable(ptr, NULL, symbol));
}

hipError_t hipGetSymbolSize(size_t *size, const void *symbol)
{
	return WITH_GPU(give_variable(NULL, size, symbol));
}

/* Copies from `other` into the variable, or the other way. */
static hipError_t copy_symbol(bool into, const void *symbol, size_t offset, void *other,
			      size_t size, hipMemcpyKind kind, hipStream_t stream,
			      enum femur_completion completion)
{
	struct femur_allocation *variable;

	if (kind == hipMemcpyHostToHost ||
	    kind == (into ? hipMemcpyDeviceToHost : hipMemcpyHostToDevice))
		return hipErrorInvalidMemcpyDirection;

	hipError_t error = find_variable(symbol, &variable);

	if (error)
		return error;
	if (offset > variable->size || size > variable->size - offset)
		return femur_fail(hipErrorInvalidValue, "%zu bytes from %zu, in a variable of %zu",
				  size, offset, variable->size);
	return into ? copy(variable->base + offset, other, size, kind, stream, completion)
		    : copy(other, variable->base + offset, size, kind, stream, completion);
}

hipError_t hipMemcpyToSymbol(const void *symbol, const void *src, size_t size, size_t offset,
			     hipMemcpyKind kind)
{
	return WITH_GPU(copy_symbol(true, symbol, offset, (void *)src, size, kind, NULL, BLOCKING));
}

hipError_t hipMemcpyToSymbolAsync(const void *symbol, const void *src, size_t size, size_t offset,
				  hipMemcpyKind kind, hipStream_t stream)
{
	return WITH_GPU(copy_symbol(true, symbol, offset, (void *)src, size, kind, stream, ASYNC));
}

hipError_t hipMemcpyFromSymbol(void *dst, const void *symbol, size_t size, size_t offset,
			       hipMemcpyKind kind)
{
	return WITH_GPU(copy_symbol(false, symbol, offset, dst, size, kind, NULL, BLOCKING));
}

hipError_t hipMemcpyFromSymbolAsync(void *dst, const void *symbol, size_t size, size_t offset,
				    hipMemcpyKind kind, hipStream_t stream)
{
	return WITH_GPU(copy_symbol(false, symbol, offset, dst, size, kind, stream, ASYNC));
}

static hipError_t fill(void *to, uint32_t value, size_t width, size_t count, hipStream_t handle,
		       enum femur_completion completion)
{
	struct femur_stream *stream = hip_stream(handle);

	if (!stream)
		return hipErrorContextIsDestroyed;
	return hip_translate(femur_stream_fill(stream, to, value, width, count, completion));
}

hipError_t hipMemset(void *dst, int value, size_t size)
{
	return WITH_GPU(fill(dst, value, 1, size, NULL, BLOCKING));
}

hipError_t hipMemsetAsync(void *dst, int value, size_t size, hipStream_t stream)
{
	return WITH_GPU(fill(dst, value, 1, size, stream, ASYNC));
}

hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count)
{
	return hipMemset(dst, value, count);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count,
			    hipStream_t stream)
{
	return hipMemsetAsync(dst, value, count, stream);
}

hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count)
{
	return WITH_GPU(fill(dst, value, 2, count, NULL, BLOCKING));
}

hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
			     hipStream_t stream)
{
	return WITH_GPU(fill(dst, value, 2, count, stream, ASYNC));
}

hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count)
{
	return WITH_GPU(fill(dst, value, 4, count, NULL, BLOCKING));
}

hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream)
{
	return WITH_GPU(fill(dst, value, 4, count, stream, ASYNC));
}

hipError_t hipMemcpy_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind)
{
	return WITH_GPU(copy(dst, src, size, kind, hipStreamPerThread, BLOCKING));
}

hipError_t hipMemcpyToSymbol_spt(const void *symbol, const void *src, size_t size, size_t offset,
				 hipMemcpyKind kind)
{
	return WITH_GPU(copy_symbol(true, symbol, offset, (void *)src, size, kind,
				    hipStreamPerThread, BLOCKING));
}

hipError_t hipMemcpyFromSymbol_spt(void *dst, const void *symbol, size_t size, size_t offset,
				   hipMemcpyKind kind)
{
	return WITH_GPU(
		copy_symbol(false, symbol, offset, dst, size, kind, hipStreamPerThread, BLOCKING));
}

hipError_t hipMemset_spt(void *dst, int value, size_t size)
{
	return WITH_GPU(fill(dst, value, 1, size, hipStreamPerThread, BLOCKING));
}

hipError_t hipMemcpyAsync_spt(void *dst, const void *src, size_t size, hipMemcpyKind kind,
			      hipStream_t stream)
{
	return hipMemcpyAsync(dst, src, size, kind, hip_own(stream));
}

hipError_t hipMemcpyToSymbolAsync_spt(const void *symbol, const void *src, size_t size,
				      size_t offset, hipMemcpyKind kind, hipStream_t stream)
{
	return hipMemcpyToSymbolAsync(symbol, src, size, offset, kind, hip_own(stream));
}

hipError_t hipMemcpyFromSymbolAsync_spt(void *dst, const void *symbol, size_t size, size_t offset,
					hipMemcpyKind kind, hipStream_t stream)
{
	return hipMemcpyFromSymbolAsync(dst, symbol, size, offset, kind, hip_own(stream));
}

hipError_t hipMemsetAsync_spt(void *dst, int value, size_t size, hipStream_t stream)
{
	return hipMemsetAsync(dst, value, size, hip_own(stream));
}
