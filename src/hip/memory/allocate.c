/* Allocating, freeing and pinning memory. */
#include "hip/entry.h"
#include "memory/memory.h"
#include "memory/pin.h"
#include "runtime/memory.h"

/* Every GPU accepts this row pitch for an image, so any pitched allocation can back a texture. */
#define PITCH_BYTES 256

#define HOST_FLAGS \
	(hipHostMallocPortable | hipHostMallocMapped | hipHostMallocWriteCombined | \
	 hipHostMallocUncached | hipHostMallocNumaUser | hipHostMallocCoherent | \
	 hipHostMallocNonCoherent)
#define REGISTER_FLAGS \
	(hipHostRegisterPortable | hipHostRegisterMapped | hipHostRegisterIoMemory | \
	 hipHostRegisterReadOnly | hipExtHostRegisterCoarseGrained | hipExtHostRegisterUncached)

/* As WITH_GPU, for an entry point that a stream capture may forbid. */
#define UNSAFE(result) WITH_GPU(hip_check_unsafe_call() ?: (result))

static hipError_t allocate(void **pointer, size_t size, enum femur_memory_kind kind,
			   unsigned int flags)
{
	struct femur_allocation *allocation;

	if (!pointer)
		return hipErrorInvalidValue;
	*pointer = NULL;
	if (!size)
		return hipSuccess;

	enum femur_status status =
		(flags & hipHostMallocNumaUser ? femur_memory_allocate_by_policy : femur_allocate)(
			hip_device(), kind, size, &allocation);

	if (!status) {
		allocation->flags = flags;
		*pointer = allocation->base;
	}
	return hip_translate(status);
}

hipError_t hipMalloc(void **ptr, size_t size)
{
	return UNSAFE(allocate(ptr, size, FEMUR_MEMORY_DEVICE, 0));
}

static hipError_t allocate_with_flags(void **pointer, size_t size, unsigned int flags)
{
	switch (flags) {
	case hipDeviceMallocDefault:
		return allocate(pointer, size, FEMUR_MEMORY_DEVICE, flags);
	case hipDeviceMallocFinegrained:
		return allocate(pointer, size, FEMUR_MEMORY_DEVICE_FINE, flags);
	case hipDeviceMallocUncached:
		return allocate(pointer, size, FEMUR_MEMORY_DEVICE_UNCACHED, flags);
	case hipDeviceMallocContiguous:
		return allocate(pointer, size, FEMUR_MEMORY_DEVICE_CONTIGUOUS, flags);
	case hipMallocSignalMemory:
		return size == sizeof(uint64_t)
			       ? allocate(pointer, size, FEMUR_MEMORY_SIGNAL, flags)
			       : hipErrorInvalidValue;
	default:
		return hipErrorInvalidValue;
	}
}

hipError_t hipExtMallocWithFlags(void **ptr, size_t size, unsigned int flags)
{
	return WITH_GPU(allocate_with_flags(ptr, size, flags));
}

static hipError_t allocate_rows(void **pointer, size_t *out_pitch, hipExtent extent)
{
	size_t pitch = ROUND_UP(extent.width, PITCH_BYTES), size;

	if (!pointer || !out_pitch || pitch < extent.width)
		return hipErrorInvalidValue;
	if (__builtin_mul_overflow(pitch, extent.height, &size) ||
	    __builtin_mul_overflow(size, extent.depth, &size))
		size = extent.depth ? SIZE_MAX : 0;
	*out_pitch = size ? pitch : 0;
	return allocate(pointer, size, FEMUR_MEMORY_DEVICE, 0);
}

hipError_t hipMallocPitch(void **ptr, size_t *pitch, size_t width, size_t height)
{
	return UNSAFE(allocate_rows(ptr, pitch, (hipExtent){ width, height, 1 }));
}

hipError_t hipMemAllocPitch(hipDeviceptr_t *ptr, size_t *pitch, size_t width, size_t height,
			    unsigned int element_size)
{
	if (!width || !height || (element_size != 4 && element_size != 8 && element_size != 16))
		return REPORT(hipErrorInvalidValue);
	return hipMallocPitch(ptr, pitch, width, height);
}

hipError_t hipMalloc3D(hipPitchedPtr *ptr, hipExtent extent)
{
	if (!ptr)
		return REPORT(hipErrorInvalidValue);
	*ptr = (hipPitchedPtr){ .xsize = extent.width, .ysize = extent.height };
	return UNSAFE(allocate_rows(&ptr->ptr, &ptr->pitch, extent));
}

hipError_t hipMallocManaged(void **ptr, size_t size, unsigned int flags)
{
	return UNSAFE(size && (flags == hipMemAttachGlobal || flags == hipMemAttachHost)
			      ? allocate(ptr, size, FEMUR_MEMORY_MANAGED, 0)
			      : hipErrorInvalidValue);
}

static hipError_t allocate_on_host(void **pointer, size_t size, unsigned int flags)
{
	if (flags & ~HOST_FLAGS)
		return hipErrorInvalidValue;
	switch (flags &
		(hipHostMallocCoherent | hipHostMallocNonCoherent | hipHostMallocUncached)) {
	case 0:
	case hipHostMallocCoherent:
		return allocate(pointer, size, FEMUR_MEMORY_HOST, flags);
	case hipHostMallocNonCoherent:
		return allocate(pointer, size, FEMUR_MEMORY_HOST_COARSE, flags);
	case hipHostMallocUncached:
		return allocate(pointer, size, FEMUR_MEMORY_HOST_UNCACHED, flags);
	default:
		return femur_fail(hipErrorInvalidValue,
				  "memory can be only one of coherent, non-coherent and uncached");
	}
}

hipError_t hipHostMalloc(void **ptr, size_t size, unsigned int flags)
{
	return UNSAFE(allocate_on_host(ptr, size, flags));
}

hipError_t hipMallocHost(void **ptr, size_t size)
{
	return hipHostMalloc(ptr, size, hipHostMallocDefault);
}

hipError_t hipMemAllocHost(void **ptr, size_t size)
{
	return hipHostMalloc(ptr, size, hipHostMallocDefault);
}

hipError_t hipFree(void *ptr)
{
	return UNSAFE(ptr ? hip_translate(femur_free(ptr, ABI_WAITS_TO_FREE_FROM_POOL))
			  : hipSuccess);
}

static hipError_t release_in_order(void *pointer, struct femur_stream *stream)
{
	const hipError_t error = hip_check_stream(stream, hipErrorInvalidHandle);

	return error || !pointer ? error : hip_translate(femur_free_async(pointer, stream));
}

hipError_t hipFreeAsync(void *ptr, hipStream_t stream)
{
	return WITH_GPU(release_in_order(ptr, hip_stream(stream)));
}

/* Returns the pointer's allocation, or NULL unless that is host memory. */
static const struct femur_allocation *find_on_host(const void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	return allocation && femur_allocation_on_host(allocation) ? allocation : NULL;
}

hipError_t hipHostFree(void *ptr)
{
	return WITH_GPU(!ptr || find_on_host(ptr) ? hipFree(ptr) : hipErrorInvalidValue);
}

static enum femur_memory_kind kind_of_pin(unsigned int flags)
{
	if (flags & hipHostRegisterIoMemory)
		return FEMUR_MEMORY_HOST_IO;
	if (flags & hipExtHostRegisterUncached)
		return FEMUR_MEMORY_HOST_UNCACHED;
	return flags & hipExtHostRegisterCoarseGrained ? FEMUR_MEMORY_HOST_COARSE
						       : FEMUR_MEMORY_HOST;
}

static hipError_t pin(void *host, size_t size, unsigned int flags)
{
	if (!host || !size || size > PTRDIFF_MAX || flags & ~REGISTER_FLAGS)
		return hipErrorInvalidValue;

	const struct femur_allocation *other = femur_map_overlap(host, size);

	if (other)
		return femur_fail(hipErrorHostMemoryAlreadyRegistered,
				  "HIP knows the %zu bytes at %p already", other->size,
				  (void *)other->base);

	enum femur_status status =
		femur_memory_pin(hip_device(), host, size, kind_of_pin(flags), flags);

	if (status == FEMUR_BAD_VALUE)
		return hipErrorHostMemoryAlreadyRegistered;
	return hip_translate_as(status, FEMUR_HSA_FAILED, hipErrorInvalidValue);
}

hipError_t hipHostRegister(void *host, size_t size, unsigned int flags)
{
	return UNSAFE(pin(host, size, flags));
}

hipError_t hipHostUnregister(void *host)
{
	return UNSAFE(host ? hip_translate_as(femur_memory_unpin(host, true), FEMUR_BAD_VALUE,
					      hipErrorHostMemoryNotRegistered)
			   : hipErrorInvalidValue);
}

static hipError_t get_device_pointer(void **pointer, char *host, unsigned int flags)
{
	const struct femur_allocation *allocation = femur_map_find(host);

	return allocation && !flags ? STORE_OUT(pointer, host + allocation->gpu_shift)
				    : hipErrorInvalidValue;
}

hipError_t hipHostGetDevicePointer(void **ptr, void *host, unsigned int flags)
{
	return WITH_GPU(get_device_pointer(ptr, host, flags));
}

static hipError_t get_flags(unsigned int *flags, const struct femur_allocation *allocation)
{
	return allocation ? STORE_OUT(flags, allocation->flags) : hipErrorInvalidValue;
}

hipError_t hipHostGetFlags(unsigned int *flags, void *host)
{
	return WITH_GPU(get_flags(flags, find_on_host(host)));
}

static hipError_t get_totals(size_t *available, size_t *total)
{
	if (available)
		*available = femur_memory_available(hip_device());
	if (total)
		*total = hip_device()->info.memory_bytes;
	return hipSuccess;
}

hipError_t hipMemGetInfo(size_t *free, size_t *total)
{
	return WITH_GPU(get_totals(free, total));
}
