/* libdrm's buffer objects, with which ROCr maps memory at addresses of the program's choice. */
#ifndef SOFTGPU_DRIVER_GEM_H
#define SOFTGPU_DRIVER_GEM_H

#include <stdbool.h>

/* The one ioctl that ROCr sends to a render node. It returns 0 or an error number. */
bool gem_owns(int fd, unsigned long request);
int gem_ioctl(void *argument);

#endif
