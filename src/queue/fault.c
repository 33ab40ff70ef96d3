#include "queue/fault.h"

#include <stdlib.h>

#include "device/machine.h"
#include "queue/queue.h"
#include "queue/ring.h"
#include "util/ordered.h"

/* These are the packet that a queue has just taken, and the one before, which may still run. */
#define SUSPECTS_PER_QUEUE 2

static struct femur_mutex lock;
static struct femur_ordered names;

/* ROCr has brought the C++ library into the process, unless it was linked with a copy. */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status)
	__attribute__((weak, visibility("default")));

/* If memory runs out, the kernel is merely missing from reports. */
void femur_name_kernel(uint64_t descriptor, const char *name)
{
	femur_mutex_lock(&lock);
	if (name)
		femur_ordered_set(&names, descriptor, (void *)name);
	else if (femur_ordered_get(&names, descriptor))
		femur_ordered_remove(&names, descriptor);
	femur_mutex_unlock(&lock);
}

/* A consumed slot keeps all but its header, and no other packet has a kernel's address there. */
static void print_kernel(unsigned queue_index, const hsa_kernel_dispatch_packet_t *packet)
{
	femur_mutex_lock(&lock);

	const char *name = femur_ordered_get(&names, packet->kernel_object);
	/* A short name in C, such as f, could pass for a mangled type. */
	char *readable = name && __cxa_demangle && !strncmp(name, "_Z", 2)
				 ? __cxa_demangle(name, NULL, NULL, NULL)
				 : NULL;

	if (name)
		femur_warn("  in flight on queue %u, with %u x %u x %u threads in blocks of "
			   "%u x %u x %u: %s",
			   queue_index, packet->grid_size_x, packet->grid_size_y,
			   packet->grid_size_z, packet->workgroup_size_x, packet->workgroup_size_y,
			   packet->workgroup_size_z, readable ? readable : name);
	femur_mutex_unlock(&lock);
	free(readable);
}

/*
 * A queue runs one packet after another. Some GPUs move the read index only now and then (ROCr,
 * amd_aql_queue.cpp), so the headers of consumed slots tell how much further the queue has got.
 */
static void print_kernels(struct femur_hardware_queue *hardware)
{
	struct femur_queue *queue = &hardware->queue;
	uint64_t written = femur_queue_tail(queue).position;
	uint64_t read = femur_hsa.queue_load_read_index_scacquire(hardware->hsa);

	while (read < written &&
	       (uint8_t)femur_ring_slot(queue, read)->header == HSA_PACKET_TYPE_INVALID)
		read++;

	uint64_t first = MAX(read ? read - 1 : 0, queue->completed);

	for (uint64_t at = first; at < MIN(written, first + SUSPECTS_PER_QUEUE); at++)
		print_kernel(hardware->index, femur_ring_slot(queue, at));
}

void femur_print_kernels_in_flight(const struct femur_device *device)
{
	for (unsigned i = 0; i < device->queue->count; i++)
		print_kernels(device->queue->queues[i]);
}

void femur_device_fail(struct femur_device *device, const char *reason)
{
	if (!femur_device_fault(device)) {
		femur_warn("device %d stopped: %s", device->ordinal, reason);
		femur_print_kernels_in_flight(device);
	}
	femur_set_fault(FEMUR_FAULT_QUEUE);
}

void femur_queue_fail(struct femur_queue *queue, enum femur_status fault, const char *reason)
{
	if (!femur_device_fault(queue->device)) {
		femur_warn("device %d stopped a kernel: %s", queue->device->ordinal, reason);
		print_kernels(queue->hardware);
	}
	femur_set_fault(fault);
}
