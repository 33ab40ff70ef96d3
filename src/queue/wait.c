#include "queue/wait.h"

#include "queue/ring.h"
#include "tool/tool.h"

enum femur_status femur_sync_points_finish(femur_sync_points *points, enum femur_status status,
					   bool block)
{
	struct femur_fence *fence;

	/* All fences are appended before the first wait, so that they run side by side. */
	for (size_t i = 1; i < points->count && !status; i++) {
		status = femur_sync_point_fence(points->items[i], &fence);
		femur_fence_release(fence);
	}
	for (size_t i = 0; i < points->count && !status; i++)
		status = femur_sync_point_finish(points->items[i], block);
	free(points->items);
	return status;
}

bool femur_device_tails(struct femur_device *device, femur_sync_points *points)
{
	const struct femur_queue_state *state = device->queue;
	bool complete = true;

	for (unsigned i = 0; i < state->count && complete; i++)
		complete =
			state->queues[i]->queue.traits.background ||
			femur_sync_points_add(points, femur_queue_tail(&state->queues[i]->queue));
	return complete && (!state->deferred_count || femur_deferred_queue_tails(device, points));
}

enum femur_status femur_device_finish(struct femur_device *device, bool block)
{
	enum femur_status status = femur_device_fault(device);
	femur_sync_points points = { 0 };

	if (!femur_device_tails(device, &points))
		status = status ?: FEMUR_NO_MEMORY;
	if (points.count)
		status = femur_sync_points_finish(&points, status, block);
	if (!status)
		FEMUR_NOTIFY(device_finished, device->ordinal);
	return status;
}

bool femur_device_has_queues(const struct femur_device *device)
{
	return device->queue->count;
}

bool femur_device_may_be_busy(const struct femur_device *device)
{
	for (unsigned i = 0; i < device->queue->count; i++) {
		struct femur_queue *queue = &device->queue->queues[i]->queue;

		if (!queue->traits.background && !femur_sync_point_passed(femur_queue_tail(queue)))
			return true;
	}
	return device->queue->deferred_count;
}
