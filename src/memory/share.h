/* Device memory that this process shares with another process or another API. */
#ifndef FEMUR_MEMORY_SHARE_H
#define FEMUR_MEMORY_SHARE_H

#include "memory/block.h"
#include "util/handles.h"

/* Names an allocation to another process, by its offset in a block of ROCr's. */
struct femur_ipc_handle {
	hsa_amd_ipc_memory_t hsa;
	uint64_t size, offset, serial;
	uint32_t process; /* femur_process_number */
	uint32_t checksum;
};

/* An import lasts until each pointer into it has been closed in the way that it was opened. */
enum femur_opening {
	FEMUR_OPENED_BY_IPC_HANDLE,
	FEMUR_OPENED_AS_ALLOCATION, /* The program frees it like one of its own. */
	FEMUR_OPENED_AS_EXTERNAL,
};

/* A dma-buf that another API exported. */
struct femur_external {
	struct femur_handle handle;
	struct femur_allocation *allocation;
};

extern FEMUR_API struct femur_handles femur_externals;

/* Whether it is device memory that this process had from one of ROCr's pools. */
static inline bool femur_allocation_exportable(const struct femur_allocation *allocation)
{
	return !femur_allocation_on_host(allocation) && femur_memory_is_ours_to_map(allocation);
}

FEMUR_API enum femur_status femur_ipc_handle_create(const void *pointer,
						    struct femur_ipc_handle *out_handle);
FEMUR_API bool femur_ipc_handle_is_own(const struct femur_ipc_handle *handle);
/* Handles into one block share one mapping. FEMUR_BAD_VALUE if the bytes are no handle. */
FEMUR_API enum femur_status femur_import_open(struct femur_device *device,
					      const struct femur_ipc_handle *handle,
					      enum femur_opening opening, void **out_pointer);
/* Waits for all work that could be using the memory. */
FEMUR_API enum femur_status femur_import_close(void *pointer, enum femur_opening opening);
/* Closes all that was opened on an idle device. */
void femur_imports_reset(const struct femur_device *device);

/* The descriptor stays the caller's. */
FEMUR_API enum femur_status femur_external_import(struct femur_device *device, int descriptor,
						  size_t size,
						  struct femur_external **out_external);
/* Opens a part of it as an allocation. */
FEMUR_API enum femur_status femur_external_open(struct femur_external *external, size_t offset,
						size_t size, void **out_pointer);
FEMUR_API enum femur_status femur_external_destroy(struct femur_external *external);

/* Makes what other PCIe devices have written to the device's memory visible to its later kernels.
 */
FEMUR_API void femur_flush_remote_writes(const struct femur_device *device);

FEMUR_API bool femur_can_export_dmabuf(void);
/* A dma-buf of the block of device memory that holds the range. */
FEMUR_API enum femur_status femur_memory_export(const void *start, size_t size, bool over_pcie,
						int *out_descriptor);

#endif
