/* libdrm's buffer objects, with which ROCr maps memory at addresses of the program's choice. */
#ifndef SOFTGPU_DRIVER_GEM_H
#define SOFTGPU_DRIVER_GEM_H

#include <stdbool.h>

/* ROCr sends one ioctl to a render node, GEM_MMAP. gem_ioctl returns 0 or an error number. */
bool gem_owns(int fd, unsigned long request);
int gem_ioctl(void *argument);

#endif
