#include "copy/prefetch.h"

#include "memory/managed.h"
#include "memory/memory.h"

/* A thread of ROCr's waits for the stream's work, has the driver move the pages, and signals. */
static enum femur_status enqueue(struct femur_stream *stream, void *start, size_t size, int place)
{
	struct femur_fence *before, *done;
	enum femur_status status = femur_stream_fence(stream, &before);

	if (status)
		return status;
	status = femur_fence_create(stream->device, &done);
	if (status) {
		femur_fence_release(before);
		return status;
	}
	done->prerequisite = before;
	done->host_dependent = before && before->host_dependent;
	status = FEMUR_HSA(amd_svm_prefetch_async, start, size, femur_agent_at(place),
			   before != NULL, before ? &before->signal : NULL, done->signal);
	if (!status)
		return femur_stream_await_started(stream, done);
	femur_fence_release(done);
	return status;
}

enum femur_status femur_stream_prefetch(struct femur_stream *stream, const void *start, size_t size,
					int place)
{
	struct femur_allocation *allocation = femur_map_find(start);
	struct femur_range_attributes facts;

	if (allocation ? !femur_managed_moves(allocation) : !stream->device->info.svm_by_default)
		return FEMUR_OK;
	/* ROCr cannot report a bad range once it has begun. */
	if (!allocation && femur_range_describe(start, size, &facts))
		return FEMUR_BAD_VALUE;
	/* Freeing it must now wait for this device too. */
	if (allocation)
		femur_memory_reach(allocation, stream->device);
	return enqueue(stream, (void *)start, size, place);
}
