#include "stream/copy.h"

#include <string.h>

#include "memory/memory.h"
#include "module/builtin.h"
#include "module/builtin_shape.h"
#include "stream/launch.h"
#include "stream/staging.h"

/*
 * Going from a queue to a DMA engine and back costs two signals and a cache flush, so smaller
 * copies are kernels. Neither figure has been tuned on hardware.
 */
#define DMA_FROM_BYTES KIB(64)
#define BLOCKS_PER_COMPUTE_UNIT 4

/* One end of a copy. Without an allocation, it is pageable memory. */
struct place {
	char *address;
	struct femur_allocation *allocation;
};

static enum femur_status locate(const void *pointer, size_t size, struct place *out_place)
{
	struct femur_allocation *allocation = femur_map_find(pointer);

	*out_place = (struct place){ (char *)pointer, allocation };
	if (allocation && size > allocation->size - (size_t)(out_place->address - allocation->base))
		return femur_fail(FEMUR_BAD_VALUE,
				  "%zu bytes at %p run past the end of the %zu bytes at %p", size,
				  pointer, allocation->size, (void *)allocation->base);
	return FEMUR_OK;
}

static struct place advanced(struct place place, size_t bytes)
{
	return (struct place){ place.address + bytes, place.allocation };
}

static struct place place_of(struct femur_allocation *allocation)
{
	return (struct place){ allocation->base, allocation };
}

static char *for_gpu(struct place place)
{
	return place.address + place.allocation->gpu_shift;
}

static char *for_cpu(struct place place)
{
	return place.address + (place.allocation ? place.allocation->cpu_shift : 0);
}

static bool on_host(struct place place)
{
	return !place.allocation || femur_allocation_on_host(place.allocation);
}

static bool in_reach(struct place place, const struct femur_stream *stream)
{
	return !place.allocation || femur_memory_reach(place.allocation, stream->device);
}

/* `first` is the pattern of a fill or the source of a copy, unless the source is a payload. */
static enum femur_status run_builtin(struct femur_stream *stream, enum femur_builtin which,
				     uint64_t first, const void *payload, void *to, uint64_t size,
				     bool awaited)
{
	const size_t block_bytes = FEMUR_BUILTIN_BLOCK_THREADS * FEMUR_BUILTIN_STEP_BYTES;
	uint64_t blocks = MIN(DIVIDE_UP(size, block_bytes),
			      stream->device->info.compute_units * BLOCKS_PER_COMPUTE_UNIT);
	uint64_t threads = blocks * FEMUR_BUILTIN_BLOCK_THREADS;
	struct femur_launch launch = {
		.blocks = { blocks, 1, 1 },
		.threads = { FEMUR_BUILTIN_BLOCK_THREADS, 1, 1 },
		.arguments = (void *[]){ &first, &to, &size, &threads },
		.data = payload,
		.data_bytes = payload ? size : 0,
		.awaited = awaited,
	};
	enum femur_status status = femur_builtin_kernel(stream->device, which, &launch.kernel);

	return status ? status : femur_stream_launch(stream, &launch);
}

static hsa_agent_t owner_of(struct place place)
{
	const struct femur_device *device = place.allocation->device;

	return on_host(place) ? device->host->agent : device->agent;
}

/* Starts a DMA copy that waits for `after`, which may be NULL and must be held until it ends. */
static enum femur_status start_dma(struct femur_device *device, struct place to, struct place from,
				   size_t size, const struct femur_fence *after,
				   struct femur_fence **out_done)
{
	enum femur_status status = femur_fence_create(device, out_done);

	if (status)
		return status;
	status = FEMUR_HSA(amd_memory_async_copy, for_gpu(to), owner_of(to), for_gpu(from),
			   owner_of(from), size, after != NULL, after ? &after->signal : NULL,
			   (*out_done)->signal);
	if (status) {
		femur_fence_release(*out_done);
		*out_done = NULL;
	}
	return status;
}

static enum femur_status dma_on_stream(struct femur_stream *stream, struct place to,
				       struct place from, size_t size)
{
	struct femur_fence *before, *done;
	enum femur_status status = femur_stream_fence(stream, false, &before);

	if (status)
		return status;
	status = start_dma(stream->device, to, from, size, before, &done);
	if (status) {
		femur_fence_release(before);
		return status;
	}
	done->held = before;
	/* If the queue cannot be made to wait for the copy, the host does. */
	if (femur_stream_await(stream, done))
		return femur_fence_finish(done, true);
	femur_fence_release(done);
	return FEMUR_OK;
}

/* ROCr may use the engine of either end's GPU, so each must reach the other's memory. */
static bool suits_dma(const struct femur_stream *stream, struct place to, struct place from)
{
	struct femur_device *receiver = on_host(to) ? NULL : to.allocation->device;
	struct femur_device *sender = on_host(from) ? NULL : from.allocation->device;

	if (receiver == sender || (receiver != stream->device && sender != stream->device))
		return false;
	return !receiver || !sender ||
	       (femur_memory_reach(to.allocation, sender) &&
		femur_memory_reach(from.allocation, receiver));
}

/* Both ends are known to the GPU and in reach of the stream's device. */
static enum femur_status enqueue(struct femur_stream *stream, struct place to, struct place from,
				 size_t size, bool awaited)
{
	if (size >= DMA_FROM_BYTES && suits_dma(stream, to, from))
		return dma_on_stream(stream, to, from, size);
	return run_builtin(stream, FEMUR_BUILTIN_COPY, (uintptr_t)for_gpu(from), NULL, for_gpu(to),
			   size, awaited);
}

/* Moves one piece into or out of a staging buffer: on a stream, or without one by DMA at once. */
static enum femur_status move_piece(struct femur_stream *stream, struct place to, struct place from,
				    size_t size, struct femur_staging *buffer)
{
	if (!stream)
		return start_dma((on_host(to) ? from : to).allocation->device, to, from, size, NULL,
				 &buffer->busy);

	enum femur_status status = enqueue(stream, to, from, size, true);

	return status ? status : femur_stream_fence(stream, false, &buffer->busy);
}

static enum femur_status fill_buffer(struct femur_stream *stream, struct femur_staging *buffer,
				     struct place from, size_t size)
{
	enum femur_status status = femur_staging_wait(buffer);

	if (status)
		return status;
	if (!on_host(from))
		return move_piece(stream, place_of(buffer->memory), from, size, buffer);
	memcpy(buffer->memory->base, for_cpu(from), size);
	return FEMUR_OK;
}

static enum femur_status drain_buffer(struct femur_stream *stream, struct femur_staging *buffer,
				      struct place to, size_t size)
{
	enum femur_status status = femur_staging_wait(buffer);

	if (status)
		return status;
	if (!on_host(to))
		return move_piece(stream, to, place_of(buffer->memory), size, buffer);
	memcpy(for_cpu(to), buffer->memory->base, size);
	return FEMUR_OK;
}

/*
 * Copies through two buffers in turn, so that the CPU works on one while the GPU works on the
 * other. Without a stream, the copy starts at once and is complete on return.
 */
static enum femur_status stage(struct femur_device *device, struct femur_stream *stream,
			       struct place to, struct place from, size_t size)
{
	const size_t step = FEMUR_STAGING_BYTES, pieces = DIVIDE_UP(size, step);
	/* When the GPU fills the buffers, it is kept one piece ahead. */
	const size_t lead = !on_host(from);
	struct femur_staging *buffers[2] = { NULL, NULL };
	enum femur_status status = femur_staging_take(device, &buffers[0]);

	if (!status && pieces > 1)
		status = femur_staging_take(device, &buffers[1]);
	for (size_t i = 0; i < pieces + lead && !status; i++) {
		if (i < pieces)
			status = fill_buffer(stream, buffers[i % 2], advanced(from, i * step),
					     MIN(step, size - i * step));
		if (i >= lead && !status)
			status = drain_buffer(stream, buffers[(i - lead) % 2],
					      advanced(to, (i - lead) * step),
					      MIN(step, size - (i - lead) * step));
	}
	for (int i = 0; i < 2; i++) {
		if (!stream && buffers[i] && !status)
			status = femur_staging_wait(buffers[i]);
		femur_staging_give(buffers[i]);
	}
	return status;
}

/* For work that the host does itself, in the stream's order. */
static enum femur_status catch_up(struct femur_stream *stream)
{
	struct femur_fence *fence;

	if (stream->kind != FEMUR_STREAM_BLOCKING)
		return femur_stream_finish(stream, true);

	enum femur_status status = femur_stream_fence(stream, false, &fence);

	return status ? status : femur_fence_finish(fence, true);
}

static enum femur_status copy_by_host(struct femur_stream *stream, struct place to,
				      struct place from, size_t size)
{
	enum femur_status status = catch_up(stream);

	if (status)
		return status;
	if (!on_host(to) || !on_host(from))
		return stage(stream->device, NULL, to, from, size);
	memmove(for_cpu(to), for_cpu(from), size);
	femur_fence_epoch++;
	return FEMUR_OK;
}

enum femur_status femur_stream_copy(struct femur_stream *stream, void *destination,
				    const void *source, size_t size,
				    enum femur_completion completion)
{
	struct place to, from;
	enum femur_status status = locate(destination, size, &to);

	if (!status)
		status = locate(source, size, &from);
	if (status || !size)
		return status;

	bool pageable = !to.allocation || !from.allocation;
	bool wait = completion == FEMUR_SYNCHRONOUS ||
		    (completion == FEMUR_HOST_SYNCHRONOUS &&
		     (on_host(to) || on_host(from) || to.allocation->device != stream->device ||
		      from.allocation->device != stream->device));

	if ((on_host(to) && on_host(from) && (pageable || wait)) || !in_reach(to, stream) ||
	    !in_reach(from, stream))
		return copy_by_host(stream, to, from, size);
	if (!pageable)
		status = enqueue(stream, to, from, size, wait);
	else if (!from.allocation && size <= FEMUR_MAX_PAYLOAD_BYTES)
		status =
			run_builtin(stream, FEMUR_BUILTIN_COPY, 0, source, for_gpu(to), size, wait);
	else
		status = stage(stream->device, stream, to, from, size);
	return status || !wait ? status : femur_stream_finish(stream, true);
}

/* Memory that the stream's device cannot reach is filled by its own, after the stream's work. */
static enum femur_status fill_by_owner(struct femur_stream *stream, struct place to,
				       uint32_t pattern, size_t size)
{
	struct femur_stream *helper;
	enum femur_status status = catch_up(stream);

	if (!status)
		status = femur_stream_create_private(to.allocation->device,
						     FEMUR_STREAM_INDEPENDENT, &helper);
	if (status)
		return status;
	status = run_builtin(helper, FEMUR_BUILTIN_FILL, pattern, NULL, for_gpu(to), size, true);
	if (!status)
		status = femur_stream_finish(helper, true);
	femur_stream_destroy(helper);
	return status;
}

/* What each aligned 32-bit word holds, when elements of `width` bytes start at `address`. */
static uint32_t word_pattern(uint32_t value, size_t width, uintptr_t address)
{
	uint32_t word = width == 1   ? (uint8_t)value * 0x01010101u
			: width == 2 ? (uint16_t)value * 0x00010001u
				     : value;

	return (uint64_t)word * 0x100000001u >> (32 - address % 4 * 8);
}

enum femur_status femur_stream_fill(struct femur_stream *stream, void *destination, uint32_t value,
				    size_t width, size_t count, enum femur_completion completion)
{
	size_t size = count <= SIZE_MAX / width ? count * width : SIZE_MAX;
	uint32_t pattern = word_pattern(value, width, (uintptr_t)destination);
	struct place to;
	enum femur_status status = locate(destination, size, &to);

	if (status || !size)
		return status;
	if (!to.allocation)
		return femur_fail(FEMUR_BAD_VALUE, "%p is neither device nor pinned memory",
				  destination);
	if (!in_reach(to, stream))
		return fill_by_owner(stream, to, pattern, size);

	bool wait = completion == FEMUR_SYNCHRONOUS ||
		    (completion == FEMUR_HOST_SYNCHRONOUS &&
		     (on_host(to) || to.allocation->device != stream->device));

	status = run_builtin(stream, FEMUR_BUILTIN_FILL, pattern, NULL, for_gpu(to), size, wait);
	return status || !wait ? status : femur_stream_finish(stream, true);
}

enum femur_status femur_memory_clear(struct femur_allocation *allocation)
{
	struct femur_staging *buffer;
	enum femur_status status = femur_staging_take(allocation->device, &buffer);

	if (status)
		return status;
	memset(buffer->memory->base, 0, allocation->size);
	status = drain_buffer(NULL, buffer, place_of(allocation), allocation->size);
	if (!status)
		status = femur_staging_wait(buffer);
	femur_staging_give(buffer);
	return status;
}

enum femur_status femur_stream_copy_box(struct femur_stream *stream, const struct femur_copy *copy,
					enum femur_completion completion)
{
	if (copy->extent.height != 1 || copy->extent.depth != 1)
		return FEMUR_UNSUPPORTED;
	return femur_stream_copy(stream, copy->to.start, copy->from.start, copy->extent.width,
				 completion);
}

enum femur_status femur_stream_fill_box(struct femur_stream *stream, const struct femur_fill *fill,
					enum femur_completion completion)
{
	if (fill->extent.height != 1 || fill->extent.depth != 1)
		return FEMUR_UNSUPPORTED;
	return femur_stream_fill(stream, fill->to.start, fill->value, fill->element_bytes,
				 fill->extent.width / fill->element_bytes, completion);
}
