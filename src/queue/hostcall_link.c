#include "queue/hostcall_link.h"

#include "queue/ring.h"

/* Waves increment the doorbell. This step is too large for them to undo by chance. */
#define WAKE_STEP (INT64_C(1) << 32)

void femur_queue_set_hostcall_link(struct femur_queue *queue, struct femur_hostcall_link *link)
{
	queue->device->queue->any_hostcall_link = link;
	queue->hardware->hostcall = link;
}

struct femur_hostcall_link *femur_queue_hostcall_link(const struct femur_queue *queue)
{
	return queue->hardware->hostcall;
}

/* The packets of a deferred queue are not running yet. It calls this for its hardware queue later.
 */
void femur_queue_expect_hostcalls(struct femur_queue *queue)
{
	const struct femur_hostcall_link *link = queue->device->queue->any_hostcall_link;

	if (!link || queue->deferred)
		return;
	queue->hardware->hostcalls_until = queue->written;
	if (*link->asleep && atomic_exchange(link->asleep, false))
		femur_hsa.signal_store_screlease(link->doorbell,
						 femur_hsa.signal_load_scacquire(link->doorbell) +
							 WAKE_STEP);
}

bool femur_device_expects_hostcalls(const struct femur_device *device)
{
	for (unsigned i = 0; i < device->queue->count; i++) {
		const struct femur_hardware_queue *hardware = device->queue->queues[i];

		if (hardware->hostcalls_until > hardware->queue.completed)
			return true;
	}
	return false;
}
