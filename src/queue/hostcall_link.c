#include "queue/hostcall_link.h"

#include "queue/ring.h"

/* Waves increment the doorbell. This step is too large for them to undo by chance. */
#define WAKE_STEP (INT64_C(1) << 32)

void femur_queue_set_hostcall_link(struct femur_queue *queue, struct femur_hostcall_link *link)
{
	queue->hardware->hostcall = link;
}

struct femur_hostcall_link *femur_queue_hostcall_link(const struct femur_queue *queue)
{
	return queue->hardware->hostcall;
}

/* The packets of a deferred queue are not running yet. It calls this for its drain queue later. */
void femur_queue_expect_hostcalls(struct femur_queue *queue)
{
	struct femur_hostcall_link *link = queue->hardware->hostcall;

	if (!link || queue != &queue->hardware->queue)
		return;
	link->used_until = queue->written;
	if (*link->asleep && atomic_exchange(link->asleep, false))
		femur_hsa.signal_store_screlease(link->doorbell,
						 femur_hsa.signal_load_scacquire(link->doorbell) +
							 WAKE_STEP);
}
