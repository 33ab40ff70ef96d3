#include "device/spots.h"

#include "device/backlog.h"
#include "trace/checked.h"

enum femur_status femur_spots_finish(femur_spots *spots, enum femur_status status, bool block)
{
	struct femur_spot *const end = spots->items + spots->count;

	/* All fences go in before the first wait, so that they run side by side. */
	for (struct femur_spot *spot = spots->items; spot < end && !status; spot++)
		status = (block ? femur_queue_fence
				: femur_queue_try_fence)(spot->queue, spot->position, &spot->fence);
	for (struct femur_spot *spot = spots->items; spot < end; spot++) {
		if (status)
			femur_fence_release(spot->fence);
		else
			status = femur_fence_finish(spot->fence, block);
	}
	free(spots->items);
	return status;
}

static enum femur_status finish_device(struct femur_device *device, bool block)
{
	enum femur_status status = femur_device_fault(device);
	femur_spots spots = { 0 };

	for (unsigned i = 0; i < device->queue_count && !status; i++)
		status = femur_spots_add(&spots, device->queues[i],
					 femur_queue_written(device->queues[i]));
	if (!status && device->backlog_count)
		status = femur_backlogs_list(device, &spots);
	if (spots.count)
		status = femur_spots_finish(&spots, status, block);
	if (!status)
		FEMUR_TELL_CHECKER(finish_device, device->ordinal);
	return status;
}

enum femur_status femur_device_wait(struct femur_device *device)
{
	return finish_device(device, true);
}

enum femur_status femur_device_poll(struct femur_device *device)
{
	return finish_device(device, false);
}
