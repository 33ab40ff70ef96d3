/* What can be asked about a pointer. */
#include "hip/entry.h"
#include "image/array.h"
#include "memory/share.h"

static hipError_t get_range(void **base, size_t *size, const void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	if (!allocation)
		return hipErrorNotFound;
	if (base)
		*base = allocation->base;
	if (size)
		*size = allocation->size;
	return hipSuccess;
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t *base, size_t *size, hipDeviceptr_t ptr)
{
	return WITH_GPU(get_range(base, size, ptr));
}

hipError_t hipMemPtrGetInfo(void *ptr, size_t *size)
{
	return WITH_GPU(!size || get_range(NULL, size, ptr) ? hipErrorInvalidValue : hipSuccess);
}

static hipMemoryType type_of(const struct femur_allocation *allocation)
{
	return femur_allocation_on_host(allocation) ? ABI_MEMORY_TYPE_HOST : ABI_MEMORY_TYPE_DEVICE;
}

static void *host_pointer(const struct femur_allocation *allocation, char *pointer)
{
	return femur_allocation_on_host(allocation) ? pointer + allocation->cpu_shift : NULL;
}

static hipError_t get_attributes(hipPointerAttribute_t *attributes, char *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	if (!attributes || (!allocation && !ABI_HAS_UNREGISTERED_TYPE) ||
	    (!pointer && !ABI_NULL_IS_UNREGISTERED))
		return hipErrorInvalidValue;
	if (!allocation) {
		*attributes = (hipPointerAttribute_t){ .device = hipInvalidDeviceId };
		return hipSuccess;
	}

	bool managed = allocation->kind == FEMUR_MEMORY_MANAGED;

	*attributes = (hipPointerAttribute_t){
		.type = managed ? ABI_TYPE_OF_MANAGED : type_of(allocation),
		.device = allocation->device->ordinal,
		.devicePointer = pointer + allocation->gpu_shift,
		.hostPointer = host_pointer(allocation, pointer),
		.isManaged = managed,
		.allocationFlags = allocation->flags,
	};
	return hipSuccess;
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, const void *ptr)
{
	return WITH_GPU(get_attributes(attributes, (char *)ptr));
}

/* Stores `value` as a `type` or, for a pointer that HIP does not know, `otherwise`. */
#define STORE_ATTRIBUTE(type, value, otherwise) \
	(*(type *)data = allocation ? (value) : (otherwise), \
	 allocation ? hipSuccess : hipErrorInvalidValue)

/*
 * Each result has the size that AMD's runtime writes and programs expect, which is not always
 * CUDA's.
 */
static inline hipError_t get_attribute(void *data, hipPointer_attribute attribute,
				       const struct femur_allocation *allocation, char *pointer)
{
	switch (attribute) {
	case HIP_POINTER_ATTRIBUTE_DEVICE_POINTER:
		return STORE_ATTRIBUTE(void *, pointer + allocation->gpu_shift, NULL);
	case HIP_POINTER_ATTRIBUTE_HOST_POINTER:
		*(void **)data = allocation ? host_pointer(allocation, pointer) : NULL;
		return *(void **)data ? hipSuccess : hipErrorInvalidValue;
	case HIP_POINTER_ATTRIBUTE_MEMORY_TYPE:
		if (!allocation && femur_array_find(pointer))
			return STORE_OUT((uint32_t *)data, ABI_MEMORY_TYPE_ARRAY);
		return STORE_ATTRIBUTE(uint32_t, type_of(allocation), 0);
	case HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS:
		return STORE_ATTRIBUTE(bool, allocation->synchronous, false);
	case HIP_POINTER_ATTRIBUTE_BUFFER_ID:
		return STORE_ATTRIBUTE(uint32_t, allocation->serial, 0);
	case HIP_POINTER_ATTRIBUTE_IS_MANAGED:
		return STORE_ATTRIBUTE(bool, allocation->kind == FEMUR_MEMORY_MANAGED, false);
	case HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
		return STORE_ATTRIBUTE(int, allocation->device->ordinal, hipInvalidDeviceId);
	case HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR:
		return STORE_ATTRIBUTE(void *, allocation->base, NULL);
	case HIP_POINTER_ATTRIBUTE_RANGE_SIZE:
		if (allocation && allocation->size > UINT32_MAX)
			return STORE_OUT((size_t *)data, allocation->size);
		return STORE_ATTRIBUTE(uint32_t, allocation->size, 0);
	case HIP_POINTER_ATTRIBUTE_MAPPED:
		return STORE_ATTRIBUTE(bool, true, false);
	case HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS:
		return STORE_OUT((uint32_t *)data, allocation ? allocation->flags : 0);
	case HIP_POINTER_ATTRIBUTE_CONTEXT:
		return STORE_ATTRIBUTE(hipCtx_t, (hipCtx_t)allocation->device, NULL);
	case HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE:
		return STORE_ATTRIBUTE(bool, femur_allocation_exportable(allocation), false);
	case HIP_POINTER_ATTRIBUTE_P2P_TOKENS:
	case HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
	case HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
	case HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
		return hipErrorNotSupported;
	}
	return hipErrorInvalidValue;
}

hipError_t hipPointerGetAttribute(void *data, hipPointer_attribute attribute, hipDeviceptr_t ptr)
{
	return WITH_GPU(data && ptr ? get_attribute(data, attribute, femur_map_find(ptr), ptr)
				    : hipErrorInvalidValue);
}

/* An attribute that the memory lacks gets its default, and is no error. */
static hipError_t get_each(unsigned int count, const hipPointer_attribute *attributes, void **data,
			   void *pointer)
{
	const struct femur_allocation *allocation = femur_map_find(pointer);

	if (!count || !attributes || !data || !pointer)
		return hipErrorInvalidValue;
	for (unsigned int i = 0; i < count; i++) {
		if (!data[i])
			return hipErrorInvalidValue;
		get_attribute(data[i], attributes[i], allocation, pointer);
	}
	return hipSuccess;
}

hipError_t hipDrvPointerGetAttributes(unsigned int num_attributes, hipPointer_attribute *attributes,
				      void **data, hipDeviceptr_t ptr)
{
	return WITH_GPU(get_each(num_attributes, attributes, data, ptr));
}

static hipError_t set_attribute(const unsigned int *value, hipPointer_attribute attribute,
				const void *pointer)
{
	struct femur_allocation *allocation = femur_map_find(pointer);

	if (!value || !pointer || attribute != HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS || *value > 1)
		return hipErrorInvalidValue;
	if (!allocation)
		return hipErrorInvalidDevicePointer;
	allocation->synchronous = *value;
	return hipSuccess;
}

hipError_t hipPointerSetAttribute(const void *value, hipPointer_attribute attribute,
				  hipDeviceptr_t ptr)
{
	return WITH_GPU(set_attribute(value, attribute, ptr));
}
