/* The render nodes, the few libdrm calls that ROCr makes on them, and the ioctls of amd-smi. */
#ifndef SOFTGPU_DRIVER_RENDER_H
#define SOFTGPU_DRIVER_RENDER_H

#include "softgpu/machine.h"
#include "tree.h"

/* Returns a file descriptor, or -1 with errno set. */
int render_open(const struct tree_entry *node);

bool render_owns(int fd, unsigned long request);
/* Returns 0 or an error number. */
int render_ioctl(int fd, unsigned long request, void *argument);

struct amdgpu_device;
const struct gpu *render_gpu(const struct amdgpu_device *device);

#endif
