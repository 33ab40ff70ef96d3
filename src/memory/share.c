#include "memory/share.h"

#include <inttypes.h>

#include <zlib.h>

#include "device/machine.h"
#include "memory/memory.h"
#include "memory/virtual.h"
#include "queue/fence.h"
#include "tool/tool.h"
#include "util/process.h"
#include "util/vector.h"

struct opened {
	char *pointer;
	enum femur_opening opening;
};

struct import {
	struct femur_allocation allocation;
	/* From the handle; the serial is 0 for a dma-buf. */
	uint64_t serial;
	uint32_t process;
	FEMUR_VECTOR(struct opened) pointers;
	struct import *next;
};

FEMUR_DEFINE_HANDLES(femur_externals, struct femur_external);

static struct femur_mutex lock = FEMUR_LOCK(ADDRESS_RANGES);
static struct import *imports;

/* ROCr trusts what it is given, and tries for ten seconds to reach the process that it names. */
static uint32_t checksum_of(const struct femur_ipc_handle *handle)
{
	return crc32(0, (const Bytef *)handle, offsetof(struct femur_ipc_handle, checksum));
}

static struct femur_allocation *find_exportable(const void *pointer)
{
	struct femur_allocation *allocation = femur_map_find(pointer);

	if (!allocation || !femur_allocation_exportable(allocation))
		return femur_fail(NULL, "%p is not in device memory that can be exported", pointer);
	allocation->exported = true;
	FEMUR_NOTIFY(memory_export, allocation->base);
	return allocation;
}

enum femur_status femur_ipc_handle_create(const void *pointer, struct femur_ipc_handle *out_handle)
{
	struct femur_allocation *allocation = find_exportable(pointer);
	hsa_amd_pointer_info_t info = { .size = sizeof(info) };

	if (!allocation)
		return FEMUR_BAD_VALUE;

	const char *base = allocation->base;

	allocation = femur_allocation_whole(allocation);
	*out_handle = (struct femur_ipc_handle){ .size = allocation->size,
						 .offset = base - allocation->base,
						 .serial = allocation->serial,
						 .process = femur_process_number() };

	/* ROCr insists on its own idea of the size, which some versions round up. */
	enum femur_status status =
		FEMUR_HSA(amd_pointer_info, allocation->base, &info, NULL, NULL, NULL);

	if (!status)
		status = FEMUR_HSA(amd_ipc_memory_create, allocation->base, info.sizeInBytes,
				   &out_handle->hsa);
	out_handle->checksum = checksum_of(out_handle);
	return status == FEMUR_HSA_FAILED ? FEMUR_BAD_VALUE : status;
}

bool femur_ipc_handle_is_own(const struct femur_ipc_handle *handle)
{
	return handle->process == femur_process_number();
}

static void destroy(struct import *import)
{
	struct import **link = &imports;

	while (*link != import)
		link = &(*link)->next;
	*link = import->next;
	femur_map_remove(import->allocation.base, FEMUR_OWNER_IMPORT);
	if (import->serial)
		femur_hsa.amd_ipc_memory_detach(import->allocation.base);
	else
		femur_hsa.amd_interop_unmap_buffer(import->allocation.base);
	free(import->pointers.items);
	free(import);
}

static enum femur_status add_pointer(struct import *import, size_t offset,
				     enum femur_opening opening, void **out_pointer)
{
	char *pointer = import->allocation.base + offset;

	if (!FEMUR_PUSH(import->pointers, (struct opened){ pointer, opening })) {
		if (!import->pointers.count)
			destroy(import);
		return FEMUR_NO_MEMORY;
	}
	*out_pointer = pointer;
	return FEMUR_OK;
}

/* Maps what the handle names or, given none, the dma-buf. */
static enum femur_status attach(struct import *import, uint64_t devices,
				const struct femur_ipc_handle *handle, int descriptor)
{
	struct femur_allocation *allocation = &import->allocation;
	hsa_agent_t agents[FEMUR_MAX_DEVICES];
	uint32_t count = femur_agents_of(devices, agents);
	void **base = (void **)&allocation->base;

	allocation->mapped = devices;
	if (!handle)
		return FEMUR_HSA(amd_interop_map_buffer, count, agents, descriptor, 0,
				 &allocation->size, base, NULL, NULL);
	import->serial = handle->serial;
	import->process = handle->process;
	allocation->size = handle->size;
	return FEMUR_HSA(amd_ipc_memory_attach, &handle->hsa,
			 ROUND_UP(handle->size, FEMUR_PAGE_BYTES), count, agents, base);
}

static uint64_t with_peers(const struct femur_device *device)
{
	uint64_t devices = femur_device_mask(device);

	for (int i = 0; i < femur_machine.device_count; i++) {
		if (femur_device_link(femur_device_at(i), device).accessible)
			devices |= femur_device_mask(femur_device_at(i));
	}
	return devices;
}

/* ROCr cannot add a device later, so peers are taken along at once, if the memory allows them. */
static enum femur_status create(struct femur_device *device, const struct femur_ipc_handle *handle,
				int descriptor, struct import **out_import)
{
	const uint64_t alone = femur_device_mask(device), all = with_peers(device);
	struct import *import = malloc(sizeof(*import));

	if (!import)
		return FEMUR_NO_MEMORY;
	*import = (struct import){ .allocation = { .device = device, .owner = FEMUR_OWNER_IMPORT },
				   .next = imports };

	enum femur_status status = attach(import, all, handle, descriptor);

	if (status == FEMUR_NO_MEMORY && all != alone)
		status = attach(import, alone, handle, descriptor);
	if (status) {
		free(import);
		return status;
	}
	imports = import;
	status = femur_map_insert(&import->allocation);
	if (status)
		destroy(import);
	else
		*out_import = import;
	return status;
}

enum femur_status femur_import_open(struct femur_device *device,
				    const struct femur_ipc_handle *handle,
				    enum femur_opening opening, void **out_pointer)
{
	enum femur_status status = FEMUR_OK;

	if (handle->checksum != checksum_of(handle) || !handle->serial ||
	    handle->offset >= handle->size)
		return femur_fail(FEMUR_BAD_VALUE, "Femur did not make this handle");
	femur_mutex_lock(&lock);

	struct import *import = imports;

	while (import && (import->serial != handle->serial || import->process != handle->process ||
			  import->allocation.device != device))
		import = import->next;
	if (!import)
		status = create(device, handle, -1, &import);
	if (!status)
		status = add_pointer(import, handle->offset, opening, out_pointer);
	femur_mutex_unlock(&lock);
	return status;
}

static struct import *find(const void *pointer)
{
	struct femur_allocation *allocation = femur_map_find(pointer);

	return allocation && allocation->owner == FEMUR_OWNER_IMPORT ? (struct import *)allocation
								     : NULL;
}

static bool remove_pointer(struct import *import, const char *pointer, enum femur_opening opening)
{
	for (size_t i = 0; i < import->pointers.count; i++) {
		struct opened *opened = &import->pointers.items[i];

		if (opened->pointer != pointer || opened->opening != opening)
			continue;
		*opened = import->pointers.items[--import->pointers.count];
		if (!import->pointers.count)
			destroy(import);
		return true;
	}
	return false;
}

enum femur_status femur_import_close(void *pointer, enum femur_opening opening)
{
	if (femur_shutting_down())
		return FEMUR_OK;

	struct import *import = find(pointer);
	enum femur_status status = import ? femur_memory_wait(&import->allocation) : FEMUR_OK;

	if (status)
		return status;
	femur_mutex_lock(&lock);
	import = find(pointer);
	if (!import || !remove_pointer(import, pointer, opening))
		status = femur_fail(FEMUR_BAD_VALUE, "%p was not opened in that way", pointer);
	femur_mutex_unlock(&lock);
	return status;
}

void femur_imports_reset(const struct femur_device *device)
{
	struct femur_external *external = NULL;

	while ((external = femur_handles_next(&femur_externals, external))) {
		if (external->allocation->device == device)
			femur_external_destroy(external);
	}
	femur_mutex_lock(&lock);
	for (struct import *import = imports, *next; import; import = next) {
		next = import->next;
		if (import->allocation.device == device)
			destroy(import);
	}
	femur_mutex_unlock(&lock);
}

enum femur_status femur_external_import(struct femur_device *device, int descriptor, size_t size,
					struct femur_external **out_external)
{
	struct femur_external *external = femur_handles_allocate(&femur_externals);
	struct import *import;
	void *base;

	if (!external)
		return FEMUR_NO_MEMORY;
	femur_mutex_lock(&lock);

	enum femur_status status = create(device, NULL, descriptor, &import);

	if (!status && size > import->allocation.size) {
		status = femur_fail(FEMUR_BAD_VALUE, "the dma-buf has only %zu bytes",
				    import->allocation.size);
		destroy(import);
	}
	if (!status)
		status = add_pointer(import, 0, FEMUR_OPENED_AS_EXTERNAL, &base);
	femur_mutex_unlock(&lock);
	if (status) {
		femur_handles_free(&femur_externals, external);
		return status == FEMUR_HSA_FAILED ? FEMUR_BAD_VALUE : status;
	}
	external->allocation = &import->allocation;
	femur_handle_publish(&external->handle);
	*out_external = external;
	return FEMUR_OK;
}

enum femur_status femur_external_open(struct femur_external *external, size_t offset, size_t size,
				      void **out_pointer)
{
	struct import *import = (struct import *)external->allocation;

	if (offset >= import->allocation.size || size > import->allocation.size - offset)
		return femur_fail(FEMUR_BAD_VALUE, "the dma-buf has no %zu bytes from %zu on", size,
				  offset);
	femur_mutex_lock(&lock);

	enum femur_status status =
		add_pointer(import, offset, FEMUR_OPENED_AS_ALLOCATION, out_pointer);

	femur_mutex_unlock(&lock);
	return status;
}

enum femur_status femur_external_destroy(struct femur_external *external)
{
	if (!femur_handle_revoke(&external->handle))
		return FEMUR_BAD_VALUE;

	void *base = external->allocation->base;

	femur_handles_free(&femur_externals, external);
	return femur_import_close(base, FEMUR_OPENED_AS_EXTERNAL);
}

/* The importer would take other bytes for the range, because no call can tell it the offset. */
static enum femur_status refuse_offset(const void *start, uint64_t offset)
{
	return femur_fail_and_warn(
		FEMUR_BAD_VALUE,
		"no dma-buf can start at %p, which is %" PRIu64 " bytes into a block of the "
		"driver; export the start of an allocation of a multiple of 2 MiB",
		start, offset);
}

bool femur_can_export_dmabuf(void)
{
	return femur_hsa.amd_portable_export_dmabuf;
}

enum femur_status femur_memory_export(const void *start, size_t size, bool over_pcie,
				      int *out_descriptor)
{
	const struct femur_allocation *allocation = femur_map_find(start);
	uint64_t offset;
	int descriptor;

	if (!femur_can_export_dmabuf())
		return femur_fail(FEMUR_UNSUPPORTED, "this ROCr cannot export a dma-buf");
	if (!allocation ||
	    size > (size_t)(allocation->base + allocation->size - (const char *)start))
		return femur_fail(FEMUR_BAD_VALUE, "no allocation holds %zu bytes at %p", size,
				  start);
	if (over_pcie && !allocation->device->info.large_bar)
		return femur_fail(FEMUR_UNSUPPORTED,
				  "device %d shows too little of its memory over PCIe",
				  allocation->device->ordinal);
	if (allocation->owner == FEMUR_OWNER_VIRTUAL)
		return start == allocation->base
			       ? femur_physical_export(femur_virtual_physical(allocation),
						       out_descriptor)
			       : refuse_offset(start, (const char *)start - allocation->base);
	if (!find_exportable(start) ||
	    FEMUR_HSA(amd_portable_export_dmabuf, start, size, &descriptor, &offset))
		return FEMUR_BAD_VALUE;
	if (offset) {
		close(descriptor);
		return refuse_offset(start, offset);
	}
	*out_descriptor = descriptor;
	return FEMUR_OK;
}

/*
 * Writes over PCIe may rest in the host data path (HDP), which a write to its register flushes.
 * Reading the register back waits for that write. A GPU with no such path has no register.
 */
void femur_flush_remote_writes(const struct femur_device *device)
{
	volatile uint32_t *flush = device->info.hdp_flush[0];

	if (flush) {
		*flush = 1;
		(void)*flush;
	}
	femur_note_foreign_writes();
}
