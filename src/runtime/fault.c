#include "runtime/fault.h"

#include <inttypes.h>

#include "device/machine.h"
#include "memory/map.h"
#include "queue/fault.h"

struct search {
	uint64_t page, gap;
	uintptr_t base;
	size_t size;
	int device;
	const char *kind;
};

static const char *describe(const struct femur_allocation *allocation)
{
	if (allocation->owner == FEMUR_OWNER_MODULE)
		return "a variable";
	if (allocation->owner == FEMUR_OWNER_RUNTIME)
		return "Femur's own memory";
	if (allocation->kind == FEMUR_MEMORY_MANAGED)
		return "managed memory";
	return femur_allocation_on_host(allocation) ? "host memory" : "device memory";
}

static void keep_nearest(struct femur_allocation *allocation, void *data)
{
	struct search *search = data;
	uint64_t base = (uintptr_t)allocation->base, page = search->page;
	uint64_t later_start = MAX(base, page);
	uint64_t gap = later_start -
		       MIN(later_start, MIN(base + allocation->size, page + FEMUR_PAGE_BYTES));

	/* A neighbour's gap is 0 too, and an allocation that holds the page matters more. */
	if (gap < search->gap || page - base < allocation->size)
		*search = (struct search){ page,
					   gap,
					   base,
					   allocation->size,
					   allocation->device ? allocation->device->ordinal : 0,
					   describe(allocation) };
}

/* The driver gives only the page of a fault. */
static void name_nearest_allocation(uint64_t page)
{
	struct search found = { .page = page, .gap = UINT64_MAX };

	femur_map_walk(keep_nearest, &found);
	if (!found.kind)
		return;

	bool inside = page - found.base < found.size;

	femur_warn("  that page is %" PRIu64 " bytes %s the nearest allocation: %zu bytes of %s at "
		   "%#" PRIxPTR ", made on device %d",
		   inside ? page - found.base : found.gap,
		   inside	       ? "into"
		   : page < found.base ? "before"
				       : "past the end of",
		   found.size, found.kind, found.base, found.device);
}

static bool is_damage(const hsa_amd_gpu_memory_fault_info_t *fault)
{
	return fault->fault_reason_mask &
	       (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC);
}

static void print_memory_fault(const struct femur_device *device,
			       const hsa_amd_gpu_memory_fault_info_t *fault)
{
	const uint32_t reasons = fault->fault_reason_mask;
	const char *what = "not mapped for it";

	if (is_damage(fault))
		what = "damaged beyond what ECC can correct";
	else if (reasons & HSA_AMD_MEMORY_FAULT_READ_ONLY)
		what = "read-only";
	else if (reasons & HSA_AMD_MEMORY_FAULT_NX)
		what = "not executable";
	femur_warn("device %d: a kernel touched address %#" PRIx64 ", which is %s", device->ordinal,
		   fault->virtual_address, what);
	if (fault->virtual_address)
		name_nearest_allocation(fault->virtual_address);
}

/* This runs on ROCr's thread. ROCr aborts the process unless a handler returns success. */
static hsa_status_t on_system_event(const hsa_amd_event_t *event, void *data)
{
	/* Every kind of event starts with its agent. */
	const hsa_amd_gpu_memory_fault_info_t *fault = &event->memory_fault;
	const bool touched = event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT;
	const bool reset = (int)event->event_type == FEMUR_HSA_EVENT_GPU_RESET;

	(void)data;
	for (int i = 0; (touched || reset) && i < femur_machine.device_count; i++) {
		if (femur_machine.agents[i].handle != fault->agent.handle)
			continue;
		if (touched)
			print_memory_fault(&femur_machine.devices[i], fault);
		else
			femur_warn(
				"device %d was reset by its driver, after a hang or an ECC error",
				i);
		femur_print_kernels_in_flight(&femur_machine.devices[i]);
		femur_set_fault(!touched	   ? FEMUR_FAULT_QUEUE
				: is_damage(fault) ? FEMUR_FAULT_ECC
						   : FEMUR_FAULT_ADDRESS);
		return HSA_STATUS_SUCCESS;
	}
	return HSA_STATUS_ERROR;
}

enum femur_status femur_catch_faults(void)
{
	return FEMUR_HSA(amd_register_system_event_handler, on_system_event, NULL);
}
