/* Hostcalls are requests that running kernels make of the host, for printf, assert and malloc. */
#ifndef FEMUR_HOSTCALL_HOSTCALL_H
#define FEMUR_HOSTCALL_HOSTCALL_H

#include "hostcall/state.h"
#include "module/kernel.h"
#include "queue/hostcall_link.h"
#include "queue/queue.h"

/* Tells whether the hardware queue has a hostcall buffer and the device a heap, if the kernel needs
 * them. */
static inline bool femur_hostcall_ready(const struct femur_queue *queue,
					const struct femur_kernel *kernel)
{
	return (!kernel->needs_hostcall || femur_queue_hostcall_link(queue)) &&
	       (!kernel->needs_heap || kernel->device->hostcall->heap);
}

/* Creates whichever of the two is missing. The queue must not be locked. */
enum femur_status femur_hostcall_prepare(struct femur_queue *queue,
					 const struct femur_kernel *kernel);

#endif
