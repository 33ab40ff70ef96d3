#include "copy/prefetch.h"

#include <sys/mman.h>

#include "memory/managed.h"
#include "memory/memory.h"
#include "stream/host_function.h"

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

/* Returns FEMUR_NOT_READY for memory that cannot move. */
static enum femur_status prepare(const struct femur_stream *stream, const void *start, size_t size)
{
	struct femur_allocation *allocation = femur_map_find(start);
	struct femur_range_attributes facts;

	if (allocation ? !femur_managed_moves(allocation) : !stream->device->info.svm_by_default)
		return FEMUR_NOT_READY;
	/* ROCr cannot report a bad range once it has begun. */
	if (!allocation && femur_range_describe(start, size, &facts))
		return FEMUR_BAD_VALUE;
	/* Freeing it must now wait for this device too. */
	if (allocation)
		femur_memory_reach(allocation, stream->device);
	return FEMUR_OK;
}

enum femur_status femur_stream_prefetch(struct femur_stream *stream, const void *start, size_t size,
					int place)
{
	const enum femur_status status = prepare(stream, start, size);

	return status == FEMUR_NOT_READY ? FEMUR_OK
					 : status ?: enqueue(stream, (void *)start, size, place);
}

struct pages {
	uintptr_t start, end;
};

/* The driver hears of this from the kernel, and drops its own copy of the pages too. */
static void drop_pages(void *data)
{
	const struct pages *pages = data;

	madvise((void *)pages->start, pages->end - pages->start, MADV_DONTNEED);
	free(data);
}

enum femur_status femur_stream_discard(struct femur_stream *stream, void *start, size_t size)
{
	const struct pages whole = { ROUND_UP((uintptr_t)start, FEMUR_PAGE_BYTES),
				     ((uintptr_t)start + size) / FEMUR_PAGE_BYTES *
					     FEMUR_PAGE_BYTES };
	enum femur_status status = prepare(stream, start, size);

	if (status || whole.end <= whole.start)
		return status == FEMUR_NOT_READY ? FEMUR_OK : status;

	struct pages *pages = malloc(sizeof(*pages));

	if (!pages)
		return FEMUR_NO_MEMORY;
	*pages = whole;
	status = femur_stream_add_host_function(stream,
						&(struct femur_host_function){ drop_pages, pages });
	if (status)
		free(pages);
	return status;
}
