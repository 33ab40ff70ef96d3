/* /dev/kfd: opening it, and its ioctls. */
#ifndef SOFTGPU_DRIVER_KFD_H
#define SOFTGPU_DRIVER_KFD_H

#include <stdbool.h>

#define KFD_PATH "/dev/kfd"

/* Returns a file descriptor, or -1 with errno set. */
int kfd_open(const char *path);

bool kfd_owns(unsigned long request);
/* Returns 0 or an error number. */
int kfd_ioctl(unsigned long request, void *argument);

#endif
