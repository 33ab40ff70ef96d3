/* Ranges of the program's ordinary memory that GPUs reach at the same addresses (kfd_svm.c). */
#ifndef SOFTGPU_DRIVER_SVM_H
#define SOFTGPU_DRIVER_SVM_H

#include <linux/kfd_ioctl.h>

#include "vm.h"

/* Returns 0 or an error number. */
int svm_ioctl(struct kfd_ioctl_svm_args *args);

/* False if the GPU does not reach the address. */
bool svm_find(const struct gpu *gpu, u64 address, struct range *out);

/* The pages are no longer what they were. Returns whether any had attributes. */
bool svm_forget(u64 start, u64 size);
/* In the child of a fork, where the lock may be held for good. */
void svm_abandon(void);

#endif
