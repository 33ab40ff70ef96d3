/* Reports a kernel that has come to an instruction which cannot run. */
#ifndef SOFTGPU_QUEUE_DIAGNOSE_H
#define SOFTGPU_QUEUE_DIAGNOSE_H

#include <dlfcn.h>

#include "dispatch.h"

/* Hardware knows a kernel only by its address. Like a debugger, we ask the loader for the name. */
#define ROCR(function) \
	((__typeof__(function) *)dlsym(dlopen("libhsa-runtime64.so.1", RTLD_LAZY), #function))

/* Prints the instruction, its address and the kernel's name. A worker may call this. */
void diagnose_instruction(const struct dispatch *dispatch);

/* Returns the name of a kernel. It takes ROCr's loader lock, so a worker must not call it. */
const char *diagnose_kernel_name(u64 kernel_object);

#endif
