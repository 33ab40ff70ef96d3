/* Reports a kernel that needs something that the software GPU does not implement. */
#ifndef SOFTGPU_QUEUE_DIAGNOSE_H
#define SOFTGPU_QUEUE_DIAGNOSE_H

#include <dlfcn.h>

#include "dispatch.h"

/* Hardware knows a kernel only by its address. Like a debugger, we ask the loader for the name. */
#define ROCR(function) \
	((__typeof__(function) *)dlsym(dlopen("libhsa-runtime64.so.1", RTLD_LAZY), #function))

/*
 * Names the instruction and the kernel, and aborts the process. That happens on another thread,
 * shortly after this returns, so the dispatch must be left as it is.
 */
void diagnose_and_abort(const struct dispatch *dispatch);

/* Returns the name of a kernel. It takes ROCr's loader lock, so a worker must not call it. */
const char *diagnose_kernel_name(u64 kernel_object);

#endif
