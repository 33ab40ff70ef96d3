/*
 * Each exported function is a trampoline, which jumps through its slot in a dispatch table. The
 * slot holds the function itself, or the wrapper that reports the call to tools, or what a profiler
 * has put there. The layer's calls to itself pass no trampoline, so tools see only the program's.
 */
#ifndef FEMUR_HIP_CALLS_DISPATCH_H
#define FEMUR_HIP_CALLS_DISPATCH_H

#include <stdbool.h>

/*
 * Says whether a tracer is attached. It sees every call, also those that the compiler makes for a
 * launch, which Femur's own tools leave out.
 */
void hip_dispatch_set_traced(bool traced);
/* Call this after a tool has subscribed or left, so that the slots suit the tools that there are.
 */
void hip_dispatch_refresh(void);

#endif
