/* What kernels ask of the host while they run: printing, and memory for their malloc. */
#ifndef FEMUR_STREAM_HOSTCALL_H
#define FEMUR_STREAM_HOSTCALL_H

#include "module/kernel.h"
#include "stream/stream.h"

bool femur_services_ready(const struct femur_queue *queue, const struct femur_kernel *kernel);
/* Makes the queue's hostcall buffer and the device's heap, if the kernel needs and lacks them. */
enum femur_status femur_services_prepare(struct femur_queue *queue,
					 const struct femur_kernel *kernel);
/* Says that kernels before `position` may use the hostcall buffer, which the queue has. */
void femur_services_expect(struct femur_queue *queue, uint64_t position);

/* The bookkeeping of the device library's malloc, once prepared. */
void *femur_device_heap(const struct femur_device *device);
/* The layer of graphs sets this. It releases what it can without a wait, and says if it did. */
extern bool (*femur_services_make_room)(struct femur_device *device);

#endif
