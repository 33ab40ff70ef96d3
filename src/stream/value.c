#include "stream/value.h"

#include "memory/memory.h"
#include "module/builtin.h"
#include "stream/launch.h"

enum femur_status femur_value_check(const struct femur_value *value)
{
	const struct femur_allocation *allocation = femur_map_find(value->address);
	const size_t size = value->wide ? sizeof(uint64_t) : sizeof(uint32_t);

	if (!allocation || (uintptr_t)value->address % size ||
	    (char *)value->address + size > allocation->base + allocation->size)
		return femur_fail(FEMUR_BAD_VALUE,
				  "%p is no aligned word of %zu bytes in device or pinned memory",
				  value->address, size);
	return FEMUR_OK;
}

/* The write announces the work before it, which must therefore be visible to the whole system. */
static enum femur_status write_word(struct femur_stream *stream, const struct femur_launch *launch)
{
	struct femur_fence *fence;
	enum femur_status status = femur_stream_fence(stream, false, &fence);

	if (status)
		return status;
	femur_fence_release(fence);
	return femur_stream_launch(stream, launch);
}

static enum femur_status await_word(struct femur_stream *stream, const struct femur_launch *launch)
{
	struct femur_queue *queue;
	enum femur_status status = femur_stream_prepare_hold(stream);

	if (!status)
		status = femur_stream_launch(stream, launch);
	if (!status)
		status = femur_stream_begin(stream, 0, &queue);
	if (status)
		return status;
	/* Only a barrier packet also stops kernels that may start in any order. */
	status = femur_queue_append_fence(queue);
	/* Whoever wrote the word may have written more. */
	queue->epoch = 0;
	femur_stream_end(stream, queue);
	return status;
}

/* A kernel does it, as in clr: the packet processor can wait only for a signal. */
static enum femur_status run(struct femur_stream *stream, struct femur_value value)
{
	struct femur_allocation *allocation = femur_map_find(value.address);

	if (!allocation || !femur_memory_reach(allocation, stream->device))
		return femur_fail(FEMUR_BAD_VALUE, "device %d cannot reach %p",
				  stream->device->ordinal, value.address);

	char *address = (char *)value.address + allocation->gpu_shift;
	uint32_t action = value.action, wide = value.wide;
	struct femur_launch launch = {
		.blocks = { 1, 1, 1 },
		.threads = { 1, 1, 1 },
		.arguments = (void *[]){ &address, &value.value, &value.mask, &action, &wide },
		.awaited = true,
		.holds = value.action != FEMUR_VALUE_WRITE,
	};
	enum femur_status status =
		femur_builtin_kernel(stream->device, FEMUR_BUILTIN_VALUE, &launch.kernel);

	if (status)
		return status;
	return launch.holds ? await_word(stream, &launch) : write_word(stream, &launch);
}

enum femur_status femur_stream_values(struct femur_stream *stream,
				      const struct femur_values *values)
{
	enum femur_status status = FEMUR_OK;

	for (size_t i = 0; i < values->count && !status; i++)
		status = run(stream, values->items[i]);
	return status;
}
