/* The render nodes, and the few libdrm calls that ROCr makes on them. */
#ifndef SOFTGPU_DRIVER_RENDER_H
#define SOFTGPU_DRIVER_RENDER_H

#include "softgpu/machine.h"

enum {
	RENDER_FIRST_MINOR = 128
};

bool render_owns(const char *path);
/* Returns a file descriptor, or -1 with errno set. */
int render_open(const char *path);

struct amdgpu_device;
const struct gpu *render_gpu(const struct amdgpu_device *device);

#endif
