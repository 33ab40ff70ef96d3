/* Turning a launch into a block of arguments and an AQL packet. */
#ifndef FEMUR_LAUNCH_PACKET_H
#define FEMUR_LAUNCH_PACKET_H

#include "launch/description.h"
#include "queue/queue.h"

#define FEMUR_GRID_DIMENSIONS 3
#define FEMUR_LAUNCH_SETUP (FEMUR_GRID_DIMENSIONS << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS)

/* The size of the block, with the unused byte that femur_kernarg_flush needs behind it. */
static inline size_t femur_launch_block_bytes(const struct femur_kernel *kernel)
{
	return ROUND_UP(kernel->kernarg_bytes + 1, FEMUR_KERNARG_STEP);
}

/* The same, with padding for a kernel that needs a stricter alignment than FEMUR_KERNARG_STEP. */
static inline size_t femur_launch_padded_bytes(const struct femur_kernel *kernel)
{
	return MAX(kernel->kernarg_alignment, FEMUR_KERNARG_STEP) - FEMUR_KERNARG_STEP +
	       femur_launch_block_bytes(kernel);
}

/* The two usual sizes become single moves. With `is_word`, the size is known to be one of them. */
static inline void femur_copy_argument(char *block, const struct femur_argument_copy *step,
				       const void *from, bool is_word)
{
	if (step->size == 8)
		memcpy(block + step->to, from, 8);
	else if (is_word || step->size == 4)
		memcpy(block + step->to, from, 4);
	else
		memcpy(block + step->to, from, step->size);
}

static inline void femur_copy_arguments(char *block, const struct femur_kernel *kernel,
					void *const *arguments, bool only_words)
{
	const struct femur_argument_copy *step = kernel->steps,
					 *end = step + kernel->argument_count;

	while (step < end)
		femur_copy_argument(block, step++, *arguments++, only_words);
}

/* Writes all of the packet but its first word. */
static inline void femur_launch_write_body(const struct femur_launch *launch, void *block,
					   hsa_kernel_dispatch_packet_t *packet)
{
	const struct femur_kernel *kernel = launch->kernel;
	uint32_t stack =
		kernel->dynamic_stack ? MAX(kernel->device->stack_bytes, launch->stack_bytes) : 0;

	packet->workgroup_size_x = launch->threads[0];
	packet->workgroup_size_y = launch->threads[1];
	packet->workgroup_size_z = launch->threads[2];
	packet->reserved0 = 0;
	packet->grid_size_x = launch->blocks[0] * launch->threads[0] + launch->remainder[0];
	packet->grid_size_y = launch->blocks[1] * launch->threads[1] + launch->remainder[1];
	packet->grid_size_z = launch->blocks[2] * launch->threads[2] + launch->remainder[2];
	packet->private_segment_size = MAX(kernel->private_bytes, stack);
	packet->group_segment_size = kernel->lds_bytes + launch->shared_bytes;
	packet->kernel_object = kernel->descriptor;
	packet->kernarg_address = block;
	packet->reserved2 = 0;
	packet->completion_signal.handle = 0;
}

/*
 * Writes the block from `written` on: zeros, and the hidden arguments for that hardware queue.
 * Kernels read of a queue's descriptor only what all queues of the device have in common.
 */
void femur_launch_write_hidden(const struct femur_launch *launch, const struct femur_queue *queue,
			       char *block, size_t written);

/*
 * Writes the arguments into `room`, which has femur_launch_padded_bytes, and makes the packet that
 * femur_queue_dispatch takes. The queue must be prepared for the kernel's hostcalls.
 */
void femur_launch_write(const struct femur_launch *launch, const struct femur_queue *queue,
			char *room, hsa_kernel_dispatch_packet_t *out_packet);

#endif
