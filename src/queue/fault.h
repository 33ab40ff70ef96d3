/* Reporting a fault, with the kernels that were in flight. */
#ifndef FEMUR_QUEUE_FAULT_H
#define FEMUR_QUEUE_FAULT_H

#include "queue/fence.h"

/* Gives a name to the kernel with that descriptor, until it is called again with NULL. */
void femur_name_kernel(uint64_t descriptor, const char *name);

/* Prints the kernels that may have been running on the device's queues. */
void femur_print_kernels_in_flight(const struct femur_device *device);
/* Prints why a hardware queue cannot go on, and makes that the lasting fault of every device. */
void femur_queue_fail(struct femur_queue *queue, enum femur_status fault, const char *reason);

/* The same for a cause that lies in no one queue. */
void femur_device_fail(struct femur_device *device, const char *reason);

#endif
