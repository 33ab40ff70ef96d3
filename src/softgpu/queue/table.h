/* The table of all queues: the ioctls that change it, and the loop that polls it. */
#ifndef SOFTGPU_QUEUE_TABLE_H
#define SOFTGPU_QUEUE_TABLE_H

#include <linux/kfd_ioctl.h>

#include "queue.h"

/* The ioctls. Each returns 0 or an error number. */
int queue_create(struct kfd_ioctl_create_queue_args *args);
int queue_update(const struct kfd_ioctl_update_queue_args *args);
int queue_set_cu_mask(const struct kfd_ioctl_set_cu_mask_args *args);
int queue_allocate_gws(struct kfd_ioctl_alloc_queue_gws_args *args);
int queue_destroy(const struct kfd_ioctl_destroy_queue_args *args);

/* Polls each queue once, and returns whether any made progress. Any thread may call it. */
bool queue_advance_all(struct tlb *tlb);

#endif
