/* Virtual memory management. */
#include "hip/memory/access.h"
#include "memory/managed.h"
#include "runtime/memory.h"

/* Linux maps none of a program's data below this address. */
#define LOWEST_POINTER MIB(4)

/* These are the flags that a struct femur_physical keeps for this layer. */
enum {
	EXPORTABLE = 1,
	MEANT_FOR_HOST = 2
};

_Static_assert((int)hipMemAccessFlagsProtRead == HSA_ACCESS_PERMISSION_RO &&
		       (int)hipMemAccessFlagsProtReadWrite == HSA_ACCESS_PERMISSION_RW,
	       "HIP's access flags serve as HSA's");

#define WITH_VIRTUAL(result) WITH_GPU(hip_has_virtual_memory() ? (result) : hipErrorNotSupported)
/* As WITH_VIRTUAL, for a call into the core that is made only if the arguments are `valid`. */
#define IF_VALID(valid, status) WITH_VIRTUAL((valid) ? hip_translate(status) : hipErrorInvalidValue)

static struct femur_physical *find(hipMemGenericAllocationHandle_t handle)
{
	return femur_handles_find(&femur_physicals, handle);
}

static bool is_pages(uintptr_t bytes)
{
	return bytes && bytes <= PTRDIFF_MAX && bytes % FEMUR_PAGE_BYTES == 0;
}

static int location_id(hipMemLocation location)
{
	if (ABI_HAS_VIRTUAL_HOST_MEMORY && location.type == hipMemLocationTypeHost)
		return FEMUR_LOCATION_HOST;
	return hip_device_at(location) ? location.id : FEMUR_LOCATION_NONE;
}

/*
 * Returns the device to allocate on, or NULL. As in AMD's runtime, a host location uses the current
 * device.
 */
static struct femur_device *device_for(const hipMemAllocationProp *props)
{
	if (!props || (props->type != hipMemAllocationTypePinned &&
		       props->type != hipMemAllocationTypeUncached))
		return NULL;
	return location_id(props->location) == FEMUR_LOCATION_HOST ? hip_device()
								   : hip_device_at(props->location);
}

static hipError_t get_granule(size_t *granule, const struct femur_device *device,
			      hipMemAllocationGranularity_flags option)
{
	if (!device || option > hipMemAllocationGranularityRecommended)
		return hipErrorInvalidValue;
	return STORE_OUT(granule, option ? femur_virtual_best_granule(device) : FEMUR_PAGE_BYTES);
}

hipError_t hipMemGetAllocationGranularity(size_t *granularity, const hipMemAllocationProp *props,
					  hipMemAllocationGranularity_flags option)
{
	return WITH_VIRTUAL(get_granule(granularity, device_for(props), option));
}

static hipError_t reserve(void **start, size_t size, size_t alignment, void *hint)
{
	if (!is_pages(size) || alignment & (alignment - 1))
		return ABI_BAD_RESERVATION;
	return hip_translate(femur_virtual_reserve(hint, size, alignment, start));
}

hipError_t hipMemAddressReserve(void **ptr, size_t size, size_t alignment, void *addr,
				unsigned long long flags)
{
	return WITH_VIRTUAL(ptr && !flags ? reserve(ptr, size, alignment, addr)
					  : hipErrorInvalidValue);
}

hipError_t hipMemAddressFree(void *ptr, size_t size)
{
	return IF_VALID(ptr && size, femur_virtual_unreserve(ptr, size));
}

static enum femur_memory_kind kind_of(const hipMemAllocationProp *props)
{
	return props->type == hipMemAllocationTypeUncached ? FEMUR_MEMORY_DEVICE_UNCACHED
							   : FEMUR_MEMORY_DEVICE;
}

static hipError_t create(struct femur_physical **physical, size_t size,
			 const hipMemAllocationProp *props, unsigned long long flags)
{
	struct femur_device *device = device_for(props);

	if (!physical || !is_pages(size) || !device || flags)
		return hipErrorInvalidValue;
	if (props->requestedHandleType > hipMemHandleTypePosixFileDescriptor)
		return hipErrorNotSupported;

	unsigned physical_flags =
		(props->requestedHandleType ? EXPORTABLE : 0) |
		(props->location.type == hipMemLocationTypeHost ? MEANT_FOR_HOST : 0);

	return hip_translate(
		femur_allocate_physical(device, kind_of(props), size, physical_flags, physical));
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t *handle, size_t size,
			const hipMemAllocationProp *props, unsigned long long flags)
{
	return WITH_VIRTUAL(create((struct femur_physical **)handle, size, props, flags));
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t handle)
{
	struct femur_physical *physical = find(handle);

	return IF_VALID(physical, femur_physical_release(physical));
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t *handle, void *addr)
{
	return IF_VALID(handle, femur_physical_retain(addr, (struct femur_physical **)handle));
}

static hipError_t get_properties(hipMemAllocationProp *props, const struct femur_physical *physical)
{
	if (!props || !physical)
		return hipErrorInvalidValue;
	*props = (hipMemAllocationProp){
		.type = physical->kind == FEMUR_MEMORY_DEVICE_UNCACHED
				? hipMemAllocationTypeUncached
				: hipMemAllocationTypePinned,
		.requestedHandleType = physical->flags & EXPORTABLE
					       ? hipMemHandleTypePosixFileDescriptor
					       : hipMemHandleTypeNone,
		.location = { hipMemLocationTypeDevice, physical->device->ordinal },
	};
	if (physical->flags & MEANT_FOR_HOST)
		props->location = (hipMemLocation){ hipMemLocationTypeHost, 0 };
	return hipSuccess;
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp *props,
						   hipMemGenericAllocationHandle_t handle)
{
	return WITH_VIRTUAL(get_properties(props, find(handle)));
}

hipError_t hipMemMap(void *ptr, size_t size, size_t offset, hipMemGenericAllocationHandle_t handle,
		     unsigned long long flags)
{
	struct femur_physical *physical = find(handle);

	return IF_VALID(is_pages((uintptr_t)ptr) && is_pages(size) && !offset && physical && !flags,
			femur_virtual_map(ptr, size, physical));
}

hipError_t hipMemUnmap(void *ptr, size_t size)
{
	return IF_VALID(size, femur_virtual_unmap(ptr, size));
}

static enum femur_status set_access(void *start, size_t size, const hipMemAccessDesc *list,
				    size_t count)
{
	enum femur_status status = FEMUR_OK;

	for (size_t i = 0; i < count; i++) {
		if (location_id(list[i].location) == FEMUR_LOCATION_NONE ||
		    !hip_is_access(list[i].flags))
			return FEMUR_BAD_VALUE;
	}
	for (size_t i = 0; i < count && !status; i++)
		status = femur_virtual_set_access(start, size, location_id(list[i].location),
						  (int)list[i].flags);
	return status;
}

hipError_t hipMemSetAccess(void *ptr, size_t size, const hipMemAccessDesc *desc, size_t count)
{
	return IF_VALID(size && desc && count, set_access(ptr, size, desc, count));
}

static hipError_t get_access(unsigned long long *flags, const hipMemLocation *location,
			     const void *pointer)
{
	hsa_access_permission_t permission;

	if (!location || location_id(*location) == FEMUR_LOCATION_NONE ||
	    femur_virtual_access(pointer, location_id(*location), &permission))
		return hipErrorInvalidValue;
	return STORE_OUT(flags, permission);
}

hipError_t hipMemGetAccess(unsigned long long *flags, const hipMemLocation *location, void *ptr)
{
	return WITH_VIRTUAL(get_access(flags, location, ptr));
}

hipError_t hipMemExportToShareableHandle(void *os_handle, hipMemGenericAllocationHandle_t handle,
					 hipMemAllocationHandleType type, unsigned long long flags)
{
	const struct femur_physical *physical = find(handle);

	return IF_VALID(os_handle && physical && physical->flags & EXPORTABLE &&
				type == hipMemHandleTypePosixFileDescriptor && !flags,
			femur_physical_export(physical, os_handle));
}

/* AMD's runtime took the descriptor's address until 7.0, and has taken its value since. */
static int descriptor_in(const void *os_handle)
{
	return (uintptr_t)os_handle < LOWEST_POINTER ? (int)(uintptr_t)os_handle
						     : *(const int *)os_handle;
}

hipError_t hipMemImportFromShareableHandle(hipMemGenericAllocationHandle_t *handle, void *os_handle,
					   hipMemAllocationHandleType type)
{
	return IF_VALID(handle && (intptr_t)os_handle > 0 &&
				type == hipMemHandleTypePosixFileDescriptor,
			femur_physical_import(hip_device(), descriptor_in(os_handle), EXPORTABLE,
					      (struct femur_physical **)handle));
}
