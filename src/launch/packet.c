#include "launch/packet.h"

#include <hsa/amd_hsa_queue.h>

#include "hostcall/state.h"
#include "queue/hostcall_link.h"

/* The ring holds old arguments, and most hidden ones must read as zero. */
void femur_launch_write_hidden(const struct femur_launch *launch, const struct femur_queue *queue,
			       char *block, size_t written)
{
	const struct femur_kernel *kernel = launch->kernel;

	if (written < kernel->kernarg_bytes)
		memset(block + written, 0, kernel->kernarg_bytes - written);
	if (kernel->step_count == kernel->argument_count)
		return;

	const amd_queue_t *descriptor = (const amd_queue_t *)femur_queue_hsa(queue);
	const struct femur_hostcall_link *link =
		kernel->needs_hostcall ? femur_queue_hostcall_link(queue) : NULL;
	const struct femur_hidden hidden = {
		.block_count = { launch->blocks[0], launch->blocks[1], launch->blocks[2] },
		.group_size = { launch->threads[0], launch->threads[1], launch->threads[2] },
		.remainder = { launch->remainder[0], launch->remainder[1], launch->remainder[2] },
		.grid_dims = FEMUR_GRID_DIMENSIONS,
		.dynamic_lds_size = launch->shared_bytes,
		.private_base = descriptor->private_segment_aperture_base_hi,
		.shared_base = descriptor->group_segment_aperture_base_hi,
		.hostcall_buffer = link ? (uintptr_t)link->buffer : 0,
		.heap = kernel->needs_heap ? (uintptr_t)kernel->device->hostcall->heap : 0,
		.queue_ptr = (uintptr_t)descriptor,
	};

	for (uint32_t i = kernel->argument_count; i < kernel->step_count; i++)
		femur_copy_argument(block, &kernel->steps[i],
				    (const char *)&hidden + kernel->steps[i].from, false);
}

void femur_launch_write(const struct femur_launch *launch, const struct femur_queue *queue,
			char *room, hsa_kernel_dispatch_packet_t *out_packet)
{
	const struct femur_kernel *kernel = launch->kernel;
	char *block = room + (-(uintptr_t)room & (MAX(kernel->kernarg_alignment, 1) - 1));
	size_t written = kernel->explicit_bytes;

	if (launch->arguments)
		femur_copy_arguments(block, kernel, launch->arguments, false);
	else if ((written = MIN(launch->data_bytes, written)))
		memcpy(block, launch->data, written);
	femur_launch_write_hidden(launch, queue, block, written);
	femur_launch_write_body(launch, block, out_packet);
	out_packet->header = !launch->any_order << HSA_PACKET_HEADER_BARRIER;
	out_packet->setup = FEMUR_LAUNCH_SETUP;
}
