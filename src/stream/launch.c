#include "stream/launch.h"

#include <hsa/amd_hsa_queue.h>
#include <string.h>

#include "stream/cooperative.h"
#include "stream/hostcall.h"
#include "stream/printf_buffer.h"
#include "stream/traced.h"
#include "trace/checked.h"

#define GRID_DIMENSIONS 3
/* From gfx12 on, a block's numbers along y and z share one register. */
#define NARROW_GRID_BLOCKS 65536

/* False for every bad launch, and for few good ones. Zero wraps, and so fails too. */
static inline bool is_quick(const struct femur_launch *launch)
{
	const struct femur_kernel *kernel = launch->kernel;
	const uint32_t *blocks = launch->blocks, *threads = launch->threads;

	return !((blocks[0] - 1) >> (31 - FEMUR_QUICK_THREAD_BITS) |
		 ((blocks[1] - 1) | (blocks[2] - 1)) / NARROW_GRID_BLOCKS |
		 (threads[0] | threads[1] | threads[2]) >> 16) &&
	       (uint64_t)threads[0] * threads[1] * threads[2] - 1 < kernel->quick_threads &&
	       launch->shared_bytes <= kernel->quick_shared_bytes;
}

static FEMUR_APART enum femur_status check_shape(const struct femur_launch *launch,
						 const struct femur_device_info *info)
{
	const struct femur_kernel *kernel = launch->kernel;
	const uint32_t *blocks = launch->blocks, *threads = launch->threads;
	double block_threads = (double)threads[0] * threads[1] * threads[2];

	if (block_threads == 0 || block_threads > info->max_block_threads ||
	    threads[0] > info->max_block[0] || threads[1] > info->max_block[1] ||
	    threads[2] > info->max_block[2])
		return femur_fail(FEMUR_BAD_BLOCK,
				  "%s: a block of %u x %u x %u threads; the device takes 1 to %u",
				  kernel->name, threads[0], threads[1], threads[2],
				  info->max_block_threads);
	for (int i = 0; i < GRID_DIMENSIONS; i++) {
		if (!blocks[i] || (uint64_t)blocks[i] * threads[i] > UINT32_MAX)
			return femur_fail(FEMUR_BAD_GRID,
					  "%s: %u blocks of %u threads along %c; the device takes "
					  "1 to 2^32 - 1 threads",
					  kernel->name, blocks[i], threads[i], 'x' + i);
	}
	if (block_threads > kernel->max_block_threads)
		return femur_fail(FEMUR_OVER_LAUNCH_BOUNDS,
				  "%s: a block of %.0f threads; its launch bounds allow %u",
				  kernel->name, block_threads, kernel->max_block_threads);
	if (launch->shared_bytes > info->lds_bytes ||
	    launch->shared_bytes + kernel->lds_bytes > info->lds_bytes)
		return femur_fail(
			FEMUR_BAD_VALUE, "%s: %u + %zu bytes of shared memory; the device has %u",
			kernel->name, kernel->lds_bytes, launch->shared_bytes, info->lds_bytes);
	if (info->major >= 12 && MAX(blocks[1], blocks[2]) > NARROW_GRID_BLOCKS)
		return femur_fail(FEMUR_BAD_GRID, "%s: the device takes %d blocks along y and z",
				  kernel->name, NARROW_GRID_BLOCKS);
	return FEMUR_OK;
}

/* The two usual sizes become single moves. */
static inline void copy_step(char *block, const struct femur_step *step, const void *from,
			     bool is_word)
{
	if (step->size == 8)
		memcpy(block + step->to, from, 8);
	else if (is_word || step->size == 4)
		memcpy(block + step->to, from, 4);
	else
		memcpy(block + step->to, from, step->size);
}

static void write_hidden(char *block, const struct femur_launch *launch,
			 const struct femur_queue *queue)
{
	const struct femur_kernel *kernel = launch->kernel;
	const amd_queue_t *descriptor = (const amd_queue_t *)queue->hardware->hsa;
	const struct femur_hidden hidden = {
		.block_count = { launch->blocks[0], launch->blocks[1], launch->blocks[2] },
		.group_size = { launch->threads[0], launch->threads[1], launch->threads[2] },
		.remainder = { launch->remainder[0], launch->remainder[1], launch->remainder[2] },
		.grid_dims = GRID_DIMENSIONS,
		.dynamic_lds_size = launch->shared_bytes,
		.private_base = descriptor->private_segment_aperture_base_hi,
		.shared_base = descriptor->group_segment_aperture_base_hi,
		.hostcall_buffer = (uintptr_t)queue->hardware->hostcall,
		.heap = kernel->needs_heap ? (uintptr_t)femur_device_heap(queue->device) : 0,
		.queue_ptr = (uintptr_t)descriptor,
	};

	for (uint32_t i = kernel->argument_count; i < kernel->step_count; i++)
		copy_step(block, &kernel->steps[i], (const char *)&hidden + kernel->steps[i].from,
			  false);
}

static inline void copy_arguments(char *block, const struct femur_kernel *kernel,
				  void *const *arguments, bool only_words)
{
	const struct femur_step *step = kernel->steps, *end = step + kernel->argument_count;

	while (step < end)
		copy_step(block, step++, *arguments++, only_words);
}

/* The ring holds old arguments, and most hidden ones must read as zero. */
static inline void write_rest(char *block, size_t written, const struct femur_launch *launch,
			      const struct femur_queue *queue)
{
	const struct femur_kernel *kernel = launch->kernel;

	if (written < kernel->kernarg_bytes)
		memset(block + written, 0, kernel->kernarg_bytes - written);
	if (kernel->step_count > kernel->argument_count)
		write_hidden(block, launch, queue);
}

static inline void write_arguments(char *block, const struct femur_launch *launch,
				   const struct femur_queue *queue)
{
	size_t written = launch->kernel->explicit_bytes;

	if (likely(launch->arguments)) {
		copy_arguments(block, launch->kernel, launch->arguments, false);
	} else {
		written = MIN(launch->data_bytes, written);
		if (written)
			memcpy(block, launch->data, written);
	}
	write_rest(block, written, launch, queue);
}

static inline void write_packet(hsa_kernel_dispatch_packet_t *packet,
				const struct femur_launch *launch, void *arguments,
				hsa_signal_t completion)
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
	packet->kernarg_address = arguments;
	packet->reserved2 = 0;
	packet->completion_signal = completion;
}

/* A packet that the hardware refuses would stop the whole queue, so all is checked here. */
static inline enum femur_status check(const struct femur_launch *launch)
{
	const struct femur_kernel *kernel = launch->kernel;
	enum femur_status status = FEMUR_OK;

	if (unlikely(!is_quick(launch)))
		status = check_shape(launch, &kernel->device->info);
	if (unlikely(!launch->arguments && !launch->data && kernel->argument_count) && !status)
		return femur_fail(FEMUR_BAD_VALUE, "%s: its arguments are missing", kernel->name);
	return status;
}

enum femur_status femur_launch_check(const struct femur_launch *launch)
{
	enum femur_status status = check(launch);

	return !status && launch->cooperative ? femur_cooperative_check(launch) : status;
}

enum femur_status femur_launch_prepare(const struct femur_launch *launch, struct femur_queue *queue)
{
	return launch->self_contained ? FEMUR_OK : femur_services_prepare(queue, launch->kernel);
}

void femur_launch_write_arguments(const struct femur_launch *launch,
				  const struct femur_queue *queue, char *block)
{
	write_arguments(block, launch, queue);
}

void femur_launch_write_packet(const struct femur_launch *launch, void *block,
			       hsa_kernel_dispatch_packet_t *packet)
{
	write_packet(packet, launch, block, (hsa_signal_t){ 0 });
}

/* Services belong to a queue, and only under its lock is it certain which the stream has. */
static FEMUR_COLD enum femur_status begin_served(struct femur_stream *stream,
						 const struct femur_kernel *kernel, size_t bytes,
						 struct femur_queue **out_queue)
{
	for (;;) {
		enum femur_status status = femur_stream_begin(stream, bytes, out_queue);

		if (status)
			return status;
		if (femur_services_ready(*out_queue, kernel)) {
			if (kernel->needs_hostcall && !(*out_queue)->backlog)
				femur_services_expect(*out_queue, (*out_queue)->written + 1);
			return FEMUR_OK;
		}
		femur_queue_end(*out_queue);
		status = femur_services_prepare(*out_queue, kernel);
		if (status)
			return status;
	}
}

static enum femur_status make_fence(struct femur_stream *stream, const struct femur_launch *launch,
				    struct femur_queue *queue, hsa_signal_t *out_signal)
{
	/* A kernel that waits would hold up the carrier. */
	enum femur_status status = !launch->holds   ? FEMUR_OK
				   : queue->backlog ? FEMUR_NOT_READY
						    : femur_stream_hold(stream, queue);

	return status ? status : femur_queue_attach_fence(queue, out_signal);
}

static void attach(char *block, char *grid, const struct femur_kernel *kernel,
		   const struct femur_attachments *attachments)
{
	if (attachments->grid && kernel->grid_offset) {
		memcpy(grid, attachments->grid, attachments->grid_bytes);
		memcpy(block + kernel->grid_offset, &grid, sizeof(grid));
	}
	if (kernel->printf_offset)
		memcpy(block + kernel->printf_offset, &attachments->printf_buffer, sizeof(void *));
}

/* `attachments` is NULL for a plain launch, and only such a one may have a payload. */
static inline enum femur_status dispatch(struct femur_stream *stream,
					 const struct femur_launch *launch,
					 const struct femur_attachments *attachments)
{
	const struct femur_kernel *kernel = launch->kernel;
	hsa_signal_t completion = { 0 };
	struct femur_queue *queue;
	enum femur_status status;

	/* A payload, padding for a stricter alignment than the ring's, and the arguments. */
	size_t payload = ROUND_UP(attachments	      ? attachments->grid_bytes
				  : launch->arguments ? launch->data_bytes
						      : 0,
				  FEMUR_KERNARG_STEP);
	size_t alignment = femur_launch_block_alignment(kernel);
	size_t bytes = payload + alignment - FEMUR_KERNARG_STEP + femur_launch_block_bytes(kernel);

	if (unlikely(kernel->needs_hostcall || kernel->needs_heap) && !launch->self_contained)
		status = begin_served(stream, kernel, bytes, &queue);
	else
		status = femur_stream_begin(stream, bytes, &queue);
	if (unlikely(status))
		return status;
	if (launch->awaited && (status = make_fence(stream, launch, queue, &completion))) {
		femur_queue_end(queue);
		return status;
	}

	char *start = femur_queue_take_kernarg(queue, bytes);
	char *block = start + payload + (-(uintptr_t)(start + payload) & (alignment - 1));

	write_arguments(block, launch, queue);
	if (attachments) {
		attach(block, start, kernel, attachments);
		if (attachments->out_fence)
			*attachments->out_fence = femur_fence_retain(queue->last_pending);
	} else if (payload) {
		memcpy(start, launch->data, launch->data_bytes);
		memcpy(block, &start, sizeof(start));
	}
	if (unlikely(queue->kernarg_in_vram))
		femur_queue_flush_kernarg(block + kernel->kernarg_bytes);
	write_packet(femur_queue_slot(queue), launch, block, completion);

	uint16_t header = femur_queue_kernel_header(queue, launch->awaited);

	/* The next packet has the barrier bit again, so a fence still vouches for this one. */
	if (unlikely(launch->any_order))
		header &= ~(1 << HSA_PACKET_HEADER_BARRIER);
	FEMUR_TELL_CHECKER(begin, FEMUR_CHECKED(stream), FEMUR_CHECKED_KERNEL);
	FEMUR_TELL_CHECKER(dispatch, block);
	femur_queue_publish(queue, header, FEMUR_LAUNCH_SETUP);
	femur_stream_end(stream, queue);
	FEMUR_TELL_CHECKER(end);
	return FEMUR_OK;
}

enum femur_status femur_stream_dispatch(struct femur_stream *stream,
					const struct femur_launch *launch,
					const struct femur_attachments *attachments)
{
	struct femur_attachments given = *attachments;
	struct femur_launch fenced = *launch;
	struct femur_fence *fence = NULL;

	if (femur_tracing || attachments->out_fence) {
		fenced.awaited = true;
		fenced.any_order = false;
		given.out_fence = &fence;
	}

	enum femur_status status = dispatch(stream, &fenced, &given);

	if (fence && femur_tracing)
		femur_trace_kernel(stream, launch, femur_fence_retain(fence));
	if (fence && attachments->out_fence)
		*attachments->out_fence = femur_fence_retain(fence);
	femur_fence_release(fence);
	return status;
}

static FEMUR_COLD enum femur_status launch_in_steps(struct femur_stream *stream,
						    const struct femur_launch *launch)
{
	struct femur_attachments attachments = { 0 };
	enum femur_status status = femur_launch_check(launch);

	if (!status)
		status = femur_printf_buffer_take(launch->kernel, &attachments.printf_buffer);
	if (status)
		return status;
	status = launch->cooperative
			 ? femur_cooperative_launch(stream, launch, attachments.printf_buffer)
			 : femur_stream_dispatch(stream, launch, &attachments);
	return femur_printf_buffer_finish(stream, launch->kernel, attachments.printf_buffer,
					  status);
}

__attribute__((flatten)) enum femur_status femur_stream_launch(struct femur_stream *stream,
							       const struct femur_launch *launch)
{
	if (unlikely(!femur_launch_is_plain(launch)))
		return launch_in_steps(stream, launch);

	enum femur_status status = check(launch);

	return unlikely(status) ? status : dispatch(stream, launch, NULL);
}

/* The compiler drops the code for all that such a launch does not ask for. */
static inline struct femur_launch usual_launch(const struct femur_kernel *kernel,
					       const struct femur_shape *shape)
{
	return (struct femur_launch){
		.kernel = kernel,
		.blocks = { shape->blocks[0], shape->blocks[1], shape->blocks[2] },
		.threads = { shape->threads[0], shape->threads[1], shape->threads[2] },
		.shared_bytes = shape->shared_bytes,
	};
}

static FEMUR_APART __attribute__((flatten)) void
write_usual_arguments(char *block, const struct femur_kernel *kernel,
		      const struct femur_shape *shape, void *const *arguments,
		      const struct femur_queue *queue)
{
	const struct femur_launch launch = usual_launch(kernel, shape);

	copy_arguments(block, kernel, arguments, false);
	write_rest(block, kernel->explicit_bytes, &launch, queue);
	if (queue->kernarg_in_vram)
		femur_queue_flush_kernarg(block + kernel->kernarg_bytes);
}

__attribute__((flatten)) bool femur_stream_launch_quickly(struct femur_stream *stream,
							  const struct femur_kernel *kernel,
							  const struct femur_shape *shape,
							  void *const *arguments)
{
	const size_t bytes = femur_launch_block_bytes(kernel);
	struct femur_launch launch = usual_launch(kernel, shape);
	struct femur_queue *queue = likely(is_quick(&launch) && arguments)
					    ? femur_stream_begin_quickly(stream, bytes)
					    : NULL;

	if (unlikely(!queue))
		return false;

	char *block = femur_queue_take_kernarg(queue, bytes);

	/* Reading the shape again costs less than keeping it in registers. */
	launch = usual_launch(kernel, shape);
	write_packet(femur_queue_slot(queue), &launch, block, (hsa_signal_t){ 0 });
	if (kernel->only_words && !queue->kernarg_in_vram)
		copy_arguments(block, kernel, arguments, true);
	else
		write_usual_arguments(block, kernel, shape, arguments, queue);

	femur_queue_publish(queue, femur_queue_kernel_header(queue, false), FEMUR_LAUNCH_SETUP);
	femur_stream_end(stream, queue);
	return true;
}
