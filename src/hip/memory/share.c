/* Memory of other processes and other APIs. */
#include "memory/share.h"

#include <string.h>

#include "hip/entry.h"
#include "mempool/pool.h"

_Static_assert(sizeof(struct femur_ipc_handle) == sizeof(hipIpcMemHandle_t) &&
		       sizeof(struct femur_ipc_handle) == sizeof(hipMemPoolPtrExportData),
	       "the core's IPC handle has the size of HIP's");

/* The result is copied out, because HIP's handles are not aligned. */
static hipError_t create_handle(void *handle, const void *pointer)
{
	struct femur_ipc_handle ipc_handle;
	enum femur_status status =
		handle ? femur_ipc_handle_create(pointer, &ipc_handle) : FEMUR_BAD_VALUE;

	if (!status)
		memcpy(handle, &ipc_handle, sizeof(ipc_handle));
	return hip_translate(status);
}

static hipError_t open_handle(void **pointer, struct femur_device *device, const void *handle,
			      enum femur_opening opening)
{
	struct femur_ipc_handle ipc_handle;

	if (!pointer || !handle)
		return hipErrorInvalidValue;
	memcpy(&ipc_handle, handle, sizeof(ipc_handle));
	if (opening == FEMUR_OPENED_BY_IPC_HANDLE && femur_ipc_handle_is_own(&ipc_handle))
		return hipErrorInvalidContext;
	return hip_translate_as(femur_import_open(device, &ipc_handle, opening, pointer),
				FEMUR_HSA_FAILED, hipErrorInvalidDevicePointer);
}

hipError_t hipIpcGetMemHandle(hipIpcMemHandle_t *handle, void *ptr)
{
	return WITH_GPU(create_handle(handle, ptr));
}

hipError_t hipIpcOpenMemHandle(void **ptr, hipIpcMemHandle_t handle, unsigned int flags)
{
	flags |= ABI_IMPLIED_IPC_FLAGS;
	return WITH_GPU(
		flags == hipIpcMemLazyEnablePeerAccess
			? open_handle(ptr, hip_device(), &handle, FEMUR_OPENED_BY_IPC_HANDLE)
			: hipErrorInvalidValue);
}

hipError_t hipIpcCloseMemHandle(void *ptr)
{
	return WITH_GPU(hip_translate(femur_import_close(ptr, FEMUR_OPENED_BY_IPC_HANDLE)));
}

hipError_t hipMemPoolExportPointer(hipMemPoolPtrExportData *data, void *ptr)
{
	return WITH_GPU(create_handle(data, ptr));
}

hipError_t hipMemPoolImportPointer(void **ptr, hipMemPool_t handle, hipMemPoolPtrExportData *data)
{
	const struct femur_pool *pool = femur_handles_find(&femur_stream_pools, handle);

	return WITH_GPU(pool ? open_handle(ptr, pool->device, data, FEMUR_OPENED_AS_ALLOCATION)
			     : hipErrorInvalidValue);
}

hipError_t hipMemGetHandleForAddressRange(void *handle, hipDeviceptr_t ptr, size_t size,
					  hipMemRangeHandleType type, unsigned long long flags)
{
	return WITH_GPU(handle && size && type == hipMemRangeHandleTypeDmaBufFd &&
					flags <= hipMemRangeFlagDmaBufMappingTypePcie
				? hip_translate(femur_memory_export(ptr, size, flags, handle))
				: hipErrorInvalidValue);
}

static hipError_t import(hipExternalMemory_t *memory, const hipExternalMemoryHandleDesc *desc)
{
	if (!memory || !desc || !desc->size || desc->flags & ~hipExternalMemoryDedicated ||
	    desc->type != hipExternalMemoryHandleTypeOpaqueFd || desc->handle.fd < 0)
		return hipErrorInvalidValue;
	return hip_translate(femur_external_import(hip_device(), desc->handle.fd, desc->size,
						   (struct femur_external **)memory));
}

hipError_t hipImportExternalMemory(hipExternalMemory_t *memory,
				   const hipExternalMemoryHandleDesc *desc)
{
	return WITH_GPU(import(memory, desc));
}

hipError_t hipExternalMemoryGetMappedBuffer(void **ptr, hipExternalMemory_t memory,
					    const hipExternalMemoryBufferDesc *desc)
{
	struct femur_external *external = femur_handles_find(&femur_externals, memory);

	return WITH_GPU(ptr && external && desc && !desc->flags
				? hip_translate(femur_external_open(external, desc->offset,
								    desc->size, ptr))
				: hipErrorInvalidValue);
}

hipError_t hipDestroyExternalMemory(hipExternalMemory_t memory)
{
	struct femur_external *external = femur_handles_find(&femur_externals, memory);

	return WITH_GPU(external ? hip_translate(femur_external_destroy(external))
				 : hipErrorInvalidValue);
}
