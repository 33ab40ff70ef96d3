#include "queue/dma.h"

#include "tool/tool.h"

enum femur_status femur_dma_start(struct femur_device *device, const struct femur_dma_copy *copy,
				  struct femur_fence *after, struct femur_fence **out_done)
{
	struct femur_fence *done;
	enum femur_status status = femur_fence_create(device, &done);

	if (status)
		return status;
	done->prerequisite = femur_fence_retain(after);
	FEMUR_NOTIFY(dma_copy, copy->to, copy->from, copy->size);
	status = FEMUR_HSA(amd_memory_async_copy, copy->to, copy->to_owner, copy->from,
			   copy->from_owner, copy->size, after != NULL,
			   after ? &after->signal : NULL, done->signal);
	if (status)
		femur_fence_release(done);
	else
		*out_done = done;
	return status;
}
