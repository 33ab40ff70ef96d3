#include "launch/value.h"

#include "launch/dispatch.h"
#include "launch/host_value.h"
#include "launch/watcher.h"
#include "memory/memory.h"
#include "module/builtin.h"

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

/* A kernel does it, as in clr: the packet processor can wait only for a signal. */
static enum femur_status launch_for(struct femur_stream *stream, struct femur_value value)
{
	uint32_t action = value.action, wide = value.wide;
	struct femur_launch launch = {
		.blocks = { 1, 1, 1 },
		.threads = { 1, 1, 1 },
		.arguments =
			(void *[]){ &value.address, &value.value, &value.mask, &action, &wide },
		.carries_fence = true,
		.waits_for_host = value.action < FEMUR_VALUE_WRITE,
	};

	return femur_launch_builtin(stream->device, FEMUR_BUILTIN_VALUE, &launch.kernel)
		       ?: femur_dispatch(stream, &launch, NULL, NULL);
}

/* The write announces the work before it, which must therefore be visible to the whole system. */
static enum femur_status write_word(struct femur_stream *stream, struct femur_value value)
{
	struct femur_fence *fence;
	enum femur_status status = femur_stream_fence(stream, &fence);

	if (status)
		return status;
	femur_fence_release(fence);
	return launch_for(stream, value);
}

/* Returns FEMUR_NOT_READY, having done nothing, if the stream may not block a hardware queue. */
static enum femur_status await_word(struct femur_stream *stream, struct femur_value value)
{
	struct femur_queue *queue;
	enum femur_status status = launch_for(stream, value);

	if (!status)
		status = femur_stream_begin(stream, 0, &queue);
	if (status)
		return status;
	/* Whoever wrote the word may have written more. */
	femur_queue_expect_foreign_writes(queue);
	/* Only a barrier packet also stops kernels that may start in any order. */
	status = femur_queue_append_fence(queue, NULL);
	femur_stream_end(stream, queue);
	return status;
}

static enum femur_status run(struct femur_stream *stream, struct femur_value value)
{
	struct femur_allocation *allocation = femur_map_find(value.address);

	if (!allocation || !femur_memory_reach(allocation, stream->device))
		return femur_fail(FEMUR_BAD_VALUE, "device %d cannot reach %p",
				  stream->device->ordinal, value.address);

	struct femur_watch word = { .address = (uintptr_t)value.address,
				    .value = value.value,
				    .mask = value.mask,
				    .action = value.action,
				    .is_64 = value.wide };

	if (!femur_has_builtins(stream->device))
		return femur_stream_value_by_host(stream, word, allocation);
	word.address += allocation->gpu_shift;
	value.address = (char *)value.address + allocation->gpu_shift;
	if (value.action == FEMUR_VALUE_WRITE)
		return write_word(stream, value);

	enum femur_status status = await_word(stream, value);

	return status == FEMUR_NOT_READY ? femur_stream_await_watch(stream, word) : status;
}

enum femur_status femur_stream_values(struct femur_stream *stream,
				      const struct femur_values *values)
{
	enum femur_status status = FEMUR_OK;

	FEMUR_NOTIFY(order_unknown);
	for (size_t i = 0; i < values->count && !status; i++)
		status = run(stream, values->items[i]);
	return status;
}
