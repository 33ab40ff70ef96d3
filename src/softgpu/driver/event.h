/* Events: how the GPU's interrupts and faults wake the program's threads. */
#ifndef SOFTGPU_DRIVER_EVENT_H
#define SOFTGPU_DRIVER_EVENT_H

#include <linux/kfd_ioctl.h>

#include "vm.h"

/* The ioctls. Each returns 0 or an error number. */
int event_create(struct kfd_ioctl_create_event_args *args);
int event_destroy(const struct kfd_ioctl_destroy_event_args *args);
int event_set(const struct kfd_ioctl_set_event_args *args);
int event_reset(const struct kfd_ioctl_reset_event_args *args);
int event_wait(struct kfd_ioctl_wait_events_args *args);

/* Handles an interrupt from the GPU: sets the event if the GPU has written to its mailbox. */
void event_interrupt(u32 id);

void event_report_fault(const struct gpu *gpu, const struct fault *fault);

/* ROCr 6 and later ask to have a queue's errors delivered by the driver, as exceptions. */
void event_enable_exceptions(bool enable);
bool event_exceptions_enabled(void);

/*
 * Delivers an exception to the queue with that context save area. Returns false if an access
 * faults, and tlb->fault then describes it.
 */
bool event_report_exception(struct tlb *tlb, u64 save_area, unsigned int code);

#endif
