/* What is said about a GPU's fault, beyond that it happened. All of it is worked out only then. */
#include <inttypes.h>

#include "device/machine.h"
#include "device/queue.h"
#include "memory/map.h"
#include "module/kernel.h"

/* The packet that a queue has just taken, and the one that it may not have let go of yet. */
#define SUSPECTS_PER_QUEUE 2

struct search {
	uint64_t address, distance;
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
	uintptr_t first = (uintptr_t)allocation->base, last = first + allocation->size - 1;
	uint64_t address = search->address;
	uint64_t distance = address < first ? first - address : address - MIN(address, last);

	if (distance < search->distance)
		*search = (struct search){ address,
					   distance,
					   first,
					   allocation->size,
					   allocation->device ? allocation->device->ordinal : 0,
					   describe(allocation) };
}

static void name_nearest_allocation(uint64_t address)
{
	struct search found = { .address = address, .distance = UINT64_MAX };

	femur_map_walk(keep_nearest, &found);
	if (!found.kind)
		return;

	bool before = address < found.base;
	uint64_t offset = before	   ? found.distance
			  : found.distance ? found.distance - 1
					   : address - found.base;

	femur_say("  that is %" PRIu64 " bytes %s the nearest allocation: %zu bytes of %s at "
		  "%#" PRIxPTR ", made on device %d",
		  offset,
		  before	   ? "before"
		  : found.distance ? "past the end of"
				   : "into",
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

/* A queue runs one packet after another, so the read index tells how far it has got. */
static void name_kernels_in_flight(struct femur_queue *queue)
{
	uint64_t written = femur_queue_written(queue);
	uint64_t read = femur_hsa.queue_load_read_index_scacquire(queue->hsa);
	uint64_t first = MAX(read ? read - 1 : 0, queue->completed);

	for (uint64_t at = first; at < MIN(written, first + SUSPECTS_PER_QUEUE); at++) {
		const hsa_kernel_dispatch_packet_t *packet = &queue->ring[at & queue->ring_mask];
		const struct femur_kernel *kernel = kernel_of(packet);

		if (kernel)
			femur_say(
				"  in flight on queue %u: %s, with %u x %u x %u threads in blocks "
				"of %u x %u x %u",
				queue->index, kernel->name, packet->grid_size_x,
				packet->grid_size_y, packet->grid_size_z, packet->workgroup_size_x,
				packet->workgroup_size_y, packet->workgroup_size_z);
	}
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
