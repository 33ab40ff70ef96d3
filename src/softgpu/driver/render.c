#include "render.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include "interpose.h"
#include "kfd.h"
#include "softgpu/host.h"
#include "softgpu/machine.h"
#include "storage.h"

#define RENDER_PATH "/dev/dri/renderD"

/* libdrm leaves this type opaque. Its address tells which GPU it is. */
struct amdgpu_device {
	/* All device descriptors refer to one file, so only their numbers tell GPUs apart. */
	atomic_int last_opened;
};

static struct amdgpu_device devices[SOFTGPU_MAX_GPUS];

const struct gpu *render_gpu(const struct amdgpu_device *device)
{
	return &machine.gpus[device - devices];
}

bool render_owns(const char *path)
{
	return strncmp(path, RENDER_PATH, strlen(RENDER_PATH)) == 0;
}

int render_open(const char *path)
{
	return drmOpenRender(atoi(path + strlen(RENDER_PATH)));
}

EXPORT int drmOpenRender(int minor)
{
	unsigned int index = minor - RENDER_FIRST_MINOR;
	int fd;

	if (!machine_configure() || index >= machine.gpu_count) {
		errno = ENOENT;
		return -1;
	}
	fd = kfd_open(KFD_PATH);
	for (unsigned int i = 0; i < machine.gpu_count; i++) {
		if (i == index)
			devices[i].last_opened = fd;
		else if (devices[i].last_opened == fd)
			devices[i].last_opened = -1;
	}
	return fd;
}

EXPORT int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor,
				    amdgpu_device_handle *out)
{
	for (unsigned int i = 0; i < machine.gpu_count; i++) {
		if (devices[i].last_opened == fd) {
			*major = 3;
			*minor = 57;
			*out = &devices[i];
			return 0;
		}
	}
	return -ENODEV;
}

EXPORT int amdgpu_device_deinitialize(amdgpu_device_handle device)
{
	(void)device;
	return 0;
}

EXPORT int amdgpu_device_get_fd(amdgpu_device_handle device)
{
	(void)device;
	return storage_file();
}

EXPORT const char *amdgpu_get_marketing_name(amdgpu_device_handle device)
{
	(void)device;
	return "Femur software GPU";
}

EXPORT int amdgpu_query_gpu_info(amdgpu_device_handle device, struct amdgpu_gpu_info *info)
{
	*info = (struct amdgpu_gpu_info){
		.asic_id = render_gpu(device)->profile->device_id,
		.family_id = render_gpu(device)->profile->family_id,
		.ids_flags = render_gpu(device)->profile->integrated ? AMDGPU_IDS_FLAGS_FUSION : 0,
		.gpu_counter_freq = host_gpu_clock_hz() / 1000,
	};
	return 0;
}
