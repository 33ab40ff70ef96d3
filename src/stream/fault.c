/* What is said about a GPU's fault, beyond that it happened. All of it is worked out only then. */
#include <inttypes.h>
#include <stdlib.h>

#include "device/machine.h"
#include "device/queue.h"
#include "memory/map.h"
#include "module/kernel.h"

/* The packet that a queue has just taken, and the one that it may not have let go of yet. */
#define SUSPECTS_PER_QUEUE 2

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

	femur_say("  that page is %" PRIu64 " bytes %s the nearest allocation: %zu bytes of %s at "
		  "%#" PRIxPTR ", made on device %d",
		  inside ? page - found.base : found.gap,
		  inside	      ? "into"
		  : page < found.base ? "before"
				      : "past the end of",
		  found.size, found.kind, found.base, found.device);
}

/* A used slot keeps all but its header, and no other packet has a kernel's address there. */
static const struct femur_kernel *kernel_of(const hsa_kernel_dispatch_packet_t *packet)
{
	struct femur_kernel *kernel = NULL;

	while (packet->kernel_object && (kernel = femur_handles_next(&femur_kernels, kernel))) {
		if (kernel->descriptor == packet->kernel_object)
			break;
	}
	return kernel;
}

/* ROCr has brought the C++ library into the process, unless it was linked with a copy. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status)
	__attribute__((weak, visibility("default")));

static void name_kernel(const struct femur_queue *queue, const hsa_kernel_dispatch_packet_t *packet)
{
	const struct femur_kernel *kernel = kernel_of(packet);

	if (!kernel)
		return;

	/* A short name in C, such as f, could pass for a mangled type. */
	char *readable = __cxa_demangle && !strncmp(kernel->name, "_Z", 2)
				 ? __cxa_demangle(kernel->name, NULL, NULL, NULL)
				 : NULL;

	femur_say(
		"  in flight on queue %u, with %u x %u x %u threads in blocks of %u x %u x %u: %s",
		queue->index, packet->grid_size_x, packet->grid_size_y, packet->grid_size_z,
		packet->workgroup_size_x, packet->workgroup_size_y, packet->workgroup_size_z,
		readable ? readable : kernel->name);
	free(readable);
}

static bool is_taken(const hsa_kernel_dispatch_packet_t *packet)
{
	return (uint8_t)(packet->header >> HSA_PACKET_HEADER_TYPE) == HSA_PACKET_TYPE_INVALID;
}

/*
 * A queue runs one packet after another. Some GPUs move the read index only now and then (ROCr,
 * amd_aql_queue.cpp), so the headers tell the rest of how far it has got.
 */
static void name_kernels_in_flight(struct femur_queue *queue)
{
	uint64_t written = femur_queue_written(queue);
	uint64_t read = femur_hsa.queue_load_read_index_scacquire(queue->hsa);

	while (read < written && is_taken(&queue->ring[read & queue->ring_mask]))
		read++;

	uint64_t first = MAX(read ? read - 1 : 0, queue->completed);

	for (uint64_t at = first; at < MIN(written, first + SUSPECTS_PER_QUEUE); at++)
		name_kernel(queue, &queue->ring[at & queue->ring_mask]);
}

static void explain(struct femur_device *device, struct femur_queue *queue, uint64_t address)
{
	if (address)
		name_nearest_allocation(address);
	for (unsigned i = 0; i < device->queue_count; i++) {
		if (!queue || queue == device->queues[i])
			name_kernels_in_flight(device->queues[i]);
	}
}

__attribute__((constructor)) static void offer_explanations(void)
{
	femur_machine.explain_fault = explain;
}
