#include "queue.h"

#include "softgpu/driver/event.h"

void queue_fault(struct queue *queue, const struct fault *fault)
{
	queue->halted = true;
	event_report_fault(queue->gpu, fault);
}

/*
 * Several producers can ring out of order, so a doorbell's value only shows that it was rung; the
 * write pointer says how far to go.
 */
void queue_read_doorbell(struct queue *queue, struct tlb *tlb)
{
	u64 doorbell = __atomic_load_n(queue->doorbell, __ATOMIC_ACQUIRE);
	const u64 *write;

	if (doorbell == queue->last_doorbell)
		return;
	queue->last_doorbell = doorbell;
	write = queue_translate(queue, tlb, queue->write_pointer_address, sizeof(*write),
				ACCESS_READ);
	if (write)
		queue->write = __atomic_load_n(write, __ATOMIC_ACQUIRE);
}
