/* Launches. In steady state: one lock, one copy of the arguments, one packet, one doorbell. */
#ifndef FEMUR_STREAM_LAUNCH_H
#define FEMUR_STREAM_LAUNCH_H

#include "module/kernel.h"
#include "stream/stream.h"

#define FEMUR_MAX_PAYLOAD_BYTES KIB(16)

struct femur_launch {
	const struct femur_kernel *kernel;
	uint32_t blocks[3], threads[3];
	size_t shared_bytes;
	/* A pointer to each argument; or NULL, and `data` has them in the kernel's layout. */
	void *const *arguments;
	/*
	 * Together with `arguments`, this is a payload: it travels in the argument ring, and its
	 * address there replaces the kernel's first argument.
	 */
	const void *data;
	size_t data_bytes;
	uint32_t stack_bytes; /* For a dynamic stack, if more than the device's limit. */
	/* The kernel's runtime uses neither hostcalls nor the heap, whatever its metadata lists. */
	bool self_contained;
	/* The caller is about to wait, so the kernel's own packet is the fence. */
	bool awaited;
	bool holds;	  /* It waits for the host. Only with `awaited`. */
	bool cooperative; /* Its blocks all run at once, and may wait for each other. */
	bool any_order;	  /* It need not wait for the kernels before it. */
	/* Along each axis, the threads of a last, partial block behind the whole `blocks`. */
	uint16_t remainder[3];
};

/* The kernel must be of the stream's device. Nothing in `launch` is needed afterwards. */
FEMUR_API enum femur_status femur_stream_launch(struct femur_stream *stream,
						const struct femur_launch *launch);

/* Aligned, so that each store that fills it can be forwarded to the load that follows. */
struct femur_shape {
	_Alignas(16) uint32_t blocks[3], threads[3];
	size_t shared_bytes;
};

/*
 * The usual launch, which says nothing else, at the least cost. False if it has done nothing,
 * because the launch is wrong or needs more: that is then for femur_stream_launch.
 */
FEMUR_API bool femur_stream_launch_quickly(struct femur_stream *stream,
					   const struct femur_kernel *kernel,
					   const struct femur_shape *shape, void *const *arguments);

/* What a launch that is not plain is given besides. */
struct femur_attachments {
	const void *grid; /* Travels in the argument ring. */
	size_t grid_bytes;
	void *printf_buffer;
	/* Makes the kernel a fence, and gets a reference to that. */
	struct femur_fence **out_fence;
};

/* Appends the one packet of a launch that has passed its check. */
enum femur_status femur_stream_dispatch(struct femur_stream *stream,
					const struct femur_launch *launch,
					const struct femur_attachments *attachments);

/* The parts of a launch, for packets that are made ahead. None of them carries a payload. */

#define FEMUR_LAUNCH_SETUP (3 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS)

/* Refuses what femur_stream_launch would: a bad shape, or missing arguments. */
FEMUR_API enum femur_status femur_launch_check(const struct femur_launch *launch);

/* False if a launch is more than one packet, and so has to go through femur_stream_launch. */
static inline bool femur_launch_is_plain(const struct femur_launch *launch)
{
	return !(launch->cooperative | launch->kernel->takes_steps);
}

/* Starts the services that the kernel needs on that queue, whose lock must not be held. */
enum femur_status femur_launch_prepare(const struct femur_launch *launch,
				       struct femur_queue *queue);

static inline size_t femur_launch_block_alignment(const struct femur_kernel *kernel)
{
	return MAX(kernel->kernarg_alignment, FEMUR_KERNARG_STEP);
}

/* Of the argument block, with the spare byte that femur_queue_flush_kernarg needs. */
static inline size_t femur_launch_block_bytes(const struct femur_kernel *kernel)
{
	return ROUND_UP(kernel->kernarg_bytes + 1, FEMUR_KERNARG_STEP);
}

/* Writes all arguments, hidden ones included, for a queue that is prepared. */
void femur_launch_write_arguments(const struct femur_launch *launch,
				  const struct femur_queue *queue, char *block);
/* Writes all but the header and setup, with no completion signal. */
void femur_launch_write_packet(const struct femur_launch *launch, void *block,
			       hsa_kernel_dispatch_packet_t *packet);

#endif
