/* Stream-ordered pools. */
#include "hip/memory/access.h"
#include "runtime/memory.h"

_Static_assert(hipMemPoolAttrReleaseThreshold - 1 == FEMUR_POOL_THRESHOLD &&
		       (int)hipMemPoolAttrUsedMemHigh == FEMUR_POOL_VALUES,
	       "HIP's attributes are the core's values, counted from 1");

/* Sets the variable `pool` from the handle, and evaluates `result` if that is a live pool. */
#define WITH_POOL(handle, result) \
	WITH_GPU((pool = femur_handles_find(&femur_stream_pools, handle)) ? (result) \
									  : hipErrorInvalidValue)

/* If `pool` is NULL, this allocates from the current pool of the stream's device. */
static hipError_t allocate(void **pointer, size_t size, struct femur_pool *pool,
			   struct femur_stream *stream)
{
	const hipError_t error =
		pointer ? hip_check_stream(stream, hipErrorInvalidHandle) : hipErrorInvalidValue;

	if (error)
		return error;
	*pointer = NULL;
	if (!size)
		return hipSuccess;
	if (!pool)
		pool = femur_pool_current(stream->device, false);
	return pool ? hip_translate(femur_allocate_async(pool, stream, size, pointer))
		    : hipErrorOutOfMemory;
}

hipError_t hipMallocAsync(void **ptr, size_t size, hipStream_t stream)
{
	return WITH_GPU(allocate(ptr, size, NULL, hip_stream(stream)));
}

hipError_t hipMallocFromPoolAsync(void **ptr, size_t size, hipMemPool_t handle, hipStream_t stream)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, allocate(ptr, size, pool, hip_stream(stream)));
}

static hipError_t get_pool(hipMemPool_t *handle, struct femur_pool *pool)
{
	return pool ? STORE_OUT(handle, (hipMemPool_t)pool) : hipErrorOutOfMemory;
}

hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device)
{
	return WITH_DEVICE(device,
			   get_pool(pool, femur_pool_default(femur_device_at(device), false)));
}

hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device)
{
	return WITH_GPU(femur_device_at(device)
				? get_pool(pool, femur_pool_current(femur_device_at(device), false))
				: hipErrorInvalidValue);
}

static hipError_t make_current(struct femur_pool *pool, const struct femur_device *device)
{
	if (pool->managed)
		return femur_fail(hipErrorInvalidValue, "the pool is of managed memory");
	if (pool->device != device)
		return device ? hipErrorInvalidDevice : hipErrorInvalidValue;
	femur_pool_make_current(pool);
	return hipSuccess;
}

hipError_t hipDeviceSetMemPool(int device, hipMemPool_t handle)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, make_current(pool, femur_device_at(device)));
}

/* Returns NULL unless there can be a pool of that type at that location. */
static struct femur_device *device_for(const hipMemLocation *location, hipMemAllocationType type)
{
	return location && (type == hipMemAllocationTypePinned ||
			    type == hipMemAllocationTypeManaged)
		       ? hip_device_at(*location)
		       : NULL;
}

static hipError_t look_up(hipMemPool_t *handle, const hipMemLocation *location,
			  hipMemAllocationType type,
			  struct femur_pool *(*find)(struct femur_device *, bool))
{
	struct femur_device *device = device_for(location, type);

	return device ? get_pool(handle, find(device, type == hipMemAllocationTypeManaged))
		      : hipErrorInvalidValue;
}

hipError_t hipMemGetDefaultMemPool(hipMemPool_t *pool, hipMemLocation *location,
				   hipMemAllocationType type)
{
	return WITH_GPU(look_up(pool, location, type, femur_pool_default));
}

hipError_t hipMemGetMemPool(hipMemPool_t *pool, hipMemLocation *location, hipMemAllocationType type)
{
	return WITH_GPU(look_up(pool, location, type, femur_pool_current));
}

hipError_t hipMemSetMemPool(hipMemLocation *location, hipMemAllocationType type,
			    hipMemPool_t handle)
{
	struct femur_pool *pool;

	return WITH_POOL(handle,
			 pool->device == device_for(location, type) &&
					 pool->managed == (type == hipMemAllocationTypeManaged)
				 ? (femur_pool_make_current(pool), hipSuccess)
				 : hipErrorInvalidValue);
}

static hipError_t create(struct femur_pool **pool, const hipMemPoolProps *props)
{
	struct femur_device *device = props ? device_for(&props->location, props->allocType) : NULL;

	if (!pool || !device)
		return hipErrorInvalidValue;

	const bool managed = props->allocType == hipMemAllocationTypeManaged;

	if (managed && props->handleTypes)
		return femur_fail(hipErrorInvalidValue,
				  "a pool of managed memory cannot be shared");
	return hip_translate(femur_pool_create(
		device, props->maxSize ? props->maxSize : SIZE_MAX,
		props->handleTypes == hipMemHandleTypePosixFileDescriptor, managed, pool));
}

hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *props)
{
	return WITH_GPU(create((struct femur_pool **)pool, props));
}

hipError_t hipMemPoolDestroy(hipMemPool_t handle)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, hip_translate(femur_pool_destroy(pool)));
}

hipError_t hipMemPoolTrimTo(hipMemPool_t handle, size_t keep)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, (femur_pool_trim(pool, keep), hipSuccess));
}

static hipError_t get_attribute(struct femur_pool *pool, enum femur_pool_value which, void *value)
{
	if (which >= FEMUR_POOL_VALUES)
		return hipErrorInvalidValue;
	return which < FEMUR_POOL_THRESHOLD
		       ? STORE_OUT((int *)value, femur_pool_get(pool, which))
		       : STORE_OUT((uint64_t *)value, femur_pool_get(pool, which));
}

hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void *value)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, get_attribute(pool, attribute - 1, value));
}

static hipError_t set_attribute(struct femur_pool *pool, enum femur_pool_value which,
				const void *value)
{
	if (which >= FEMUR_POOL_VALUES || !value)
		return hipErrorInvalidValue;
	return hip_translate(femur_pool_set(pool, which,
					    which < FEMUR_POOL_THRESHOLD
						    ? *(const int *)value != 0
						    : *(const uint64_t *)value));
}

hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, hipMemPoolAttr attribute, void *value)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, set_attribute(pool, attribute - 1, value));
}

static hipError_t get_access(hipMemAccessFlags *flags, const struct femur_pool *pool,
			     const hipMemLocation *location)
{
	if (!location || !hip_device_at(*location))
		return hipErrorInvalidValue;
	if (pool->writers >> location->id & 1)
		return STORE_OUT(flags, hipMemAccessFlagsProtReadWrite);
	return STORE_OUT(flags, pool->readers >> location->id & 1 ? hipMemAccessFlagsProtRead
								  : hipMemAccessFlagsProtNone);
}

hipError_t hipMemPoolGetAccess(hipMemAccessFlags *flags, hipMemPool_t handle,
			       hipMemLocation *location)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, get_access(flags, pool, location));
}

static hipError_t check_access(const struct femur_pool *pool, hipMemAccessDesc access)
{
	const struct femur_device *device = hip_device_at(access.location);

	if (access.location.type != hipMemLocationTypeDevice || !hip_is_access(access.flags))
		return hipErrorInvalidValue;
	if (!device ||
	    (device == pool->device
		     ? !access.flags
		     : access.flags && !femur_device_link(device, pool->device).accessible))
		return hipErrorInvalidDevice;
	return hipSuccess;
}

static hipError_t set_access(struct femur_pool *pool, const hipMemAccessDesc *list, size_t count)
{
	hipError_t error = hipSuccess;

	if (!list)
		return hipErrorInvalidValue;
	if (count > (size_t)femur_machine.device_count)
		return hipErrorInvalidDevice;
	for (size_t i = 0; i < count && !error; i++)
		error = check_access(pool, list[i]);
	for (size_t i = 0; i < count && !error; i++) {
		const struct femur_device *device = hip_device_at(list[i].location);

		if (device != pool->device)
			error = hip_translate(femur_pool_set_access(
				pool, device, list[i].flags,
				list[i].flags == hipMemAccessFlagsProtReadWrite));
	}
	return error;
}

hipError_t hipMemPoolSetAccess(hipMemPool_t handle, const hipMemAccessDesc *descs, size_t count)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, set_access(pool, descs, count));
}

hipError_t hipMemPoolExportToShareableHandle(void *os_handle, hipMemPool_t handle,
					     hipMemAllocationHandleType type, unsigned int flags)
{
	struct femur_pool *pool;

	return WITH_POOL(handle, os_handle && pool->exportable &&
						 type == hipMemHandleTypePosixFileDescriptor &&
						 !flags
					 ? hip_translate(femur_pool_export(pool, os_handle))
					 : hipErrorInvalidValue);
}

/* `os_handle` is the file descriptor itself, not its address. */
hipError_t hipMemPoolImportFromShareableHandle(hipMemPool_t *pool, void *os_handle,
					       hipMemAllocationHandleType type, unsigned int flags)
{
	return WITH_GPU(pool && os_handle && type == hipMemHandleTypePosixFileDescriptor && !flags
				? hip_translate(femur_pool_import((int)(intptr_t)os_handle,
								  (struct femur_pool **)pool))
				: hipErrorInvalidValue);
}
