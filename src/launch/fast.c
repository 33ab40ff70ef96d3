#include "launch/fast.h"

#include "launch/check.h"
#include "launch/packet.h"
#include "queue/ring.h"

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

/* Completes a block of arguments whose first `written` bytes are there. */
static FEMUR_NOINLINE void complete_block(char *block, size_t written,
					  const struct femur_kernel *kernel,
					  const struct femur_shape *shape,
					  const struct femur_queue *queue)
{
	const struct femur_launch launch = usual_launch(kernel, shape);

	femur_launch_write_hidden(&launch, queue, block, written);
	if (queue->kernarg_in_vram)
		femur_kernarg_flush(block + kernel->kernarg_bytes);
}

static FEMUR_NOINLINE void write_arguments(char *block, const struct femur_kernel *kernel,
					   const struct femur_shape *shape, void *const *arguments,
					   const struct femur_queue *queue)
{
	femur_copy_arguments(block, kernel, arguments, false);
	complete_block(block, kernel->explicit_bytes, kernel, shape, queue);
}

/* As femur_stream_begin, if that needs nothing but the lock. Otherwise it returns NULL. */
static inline struct femur_queue *begin(struct femur_stream *stream, size_t kernarg_bytes)
{
	struct femur_queue *queue = atomic_load_explicit(&stream->queue, memory_order_acquire);

	if (unlikely(!queue || femur_device_fault(stream->device) ||
		     !femur_spin_try_lock(&queue->lock)))
		return NULL;
	if (likely(queue->has_fast_path && femur_ring_has_room(queue, kernarg_bytes) &&
		   queue->written < queue->next_carrier &&
		   femur_stream_may_submit(stream, queue->generation)))
		return queue;
	femur_spin_unlock(&queue->lock);
	return NULL;
}

/* Exactly one of `arguments` and `data` is set. */
static inline bool submit(struct femur_stream *stream, const struct femur_kernel *kernel,
			  const struct femur_shape *shape, void *const *arguments, const void *data,
			  size_t data_bytes)
{
	const size_t bytes = femur_launch_block_bytes(kernel);
	struct femur_launch launch = usual_launch(kernel, shape);
	struct femur_queue *queue =
		likely(femur_launch_shape_is_usual(&launch) && !femur_any_tool())
			? begin(stream, bytes)
			: NULL;

	if (unlikely(!queue))
		return false;

	char *block = femur_ring_take_kernarg(queue, bytes);

	/* Reading the shape again costs less than keeping it in registers. */
	launch = usual_launch(kernel, shape);
	femur_launch_write_body(&launch, block, femur_ring_slot(queue, queue->written));
	if (data)
		complete_block(memcpy(block, data, data_bytes), data_bytes, kernel, shape, queue);
	else if (kernel->only_words && !queue->kernarg_in_vram)
		femur_copy_arguments(block, kernel, arguments, true);
	else
		write_arguments(block, kernel, shape, arguments, queue);

	const uint32_t first_word = femur_ring_kernel_header(queue, false) | FEMUR_LAUNCH_SETUP
										     << 16;

	femur_ring_publish(queue, first_word, 1, false);
	atomic_store_explicit(&stream->tail, queue->written, memory_order_release);
	femur_spin_unlock(&queue->lock);
	return true;
}

__attribute__((flatten)) bool femur_launch_fast(struct femur_stream *stream,
						const struct femur_kernel *kernel,
						const struct femur_shape *shape,
						void *const *arguments)
{
	return likely(arguments) && submit(stream, kernel, shape, arguments, NULL, 0);
}

__attribute__((flatten)) bool femur_launch_fast_packed(struct femur_stream *stream,
						       const struct femur_kernel *kernel,
						       const struct femur_shape *shape,
						       const void *data, size_t data_bytes)
{
	return likely(data) &&
	       submit(stream, kernel, shape, NULL, data, MIN(data_bytes, kernel->explicit_bytes));
}
