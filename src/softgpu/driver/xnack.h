/*
 * XNACK, with which a GPU retries an access that missed, after the driver has mapped the page. The
 * GPU then reaches all that the process can, at the same addresses (kfd_svm.c).
 */
#ifndef SOFTGPU_DRIVER_XNACK_H
#define SOFTGPU_DRIVER_XNACK_H

#include <linux/kfd_ioctl.h>

#include "range.h"

/* The ioctl, which returns 0 or an error number. The mode holds for all GPUs of the process. */
int xnack_set_mode(struct kfd_ioctl_set_xnack_mode_args *args);
bool xnack_is_on(void);

/*
 * Finds the process's page at an address that has no mapping on the GPU. Returns false if XNACK is
 * off, or if the process could not read that page either.
 */
bool xnack_find(u64 address, enum access access, struct range *out);

#endif
