/*
 * Explains a crash of the host that comes from device memory or from freed memory. Both fault by
 * themselves: the GPU has a small BAR, and freed addresses stay reserved.
 */
#ifndef SOFTGPU_CHECK_SEGFAULT_H
#define SOFTGPU_CHECK_SEGFAULT_H

void segfault_start(void);

#endif
