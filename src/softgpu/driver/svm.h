/* Ranges of the program's ordinary memory that GPUs reach at the same addresses (kfd_svm.c). */
#ifndef SOFTGPU_DRIVER_SVM_H
#define SOFTGPU_DRIVER_SVM_H

#include <linux/kfd_ioctl.h>

#include "range.h"

/* The two halves of the SVM ioctl. Each returns 0 or an error number. */
int svm_validate(const struct kfd_ioctl_svm_args *args);
int svm_run(struct kfd_ioctl_svm_args *args);

/* Finds the range around an address. Returns false if the GPU has no access to it. */
bool svm_find(const struct gpu *gpu, u64 address, struct range *out);

bool svm_has_attributes(u64 address);

/* Drops the attributes of pages that were unmapped or replaced. Returns whether any had some. */
bool svm_forget(u64 start, u64 size);
/* Drops all ranges without taking the lock, which in a forked child may never be released. */
void svm_abandon(void);

#endif
