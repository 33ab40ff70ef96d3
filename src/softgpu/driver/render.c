#include "render.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <xf86drm.h>

#include "interpose.h"
#include "kfd.h"
#include "pci.h"
#include "softgpu/host.h"
#include "storage.h"
#include "vram.h"

enum {
	DRIVER_MAJOR = 3,
	DRIVER_MINOR = 57
};

/* libdrm leaves the type of a device's handle opaque. Here it is the GPU's address. */
const struct gpu *render_gpu(const struct amdgpu_device *device)
{
	return (const struct gpu *)device;
}

/* Every device is one file. It is opened anew, so that this descriptor has a position of its own.
 */
int render_open(const struct tree_entry *node)
{
	const int shared = kfd_open(KFD_PATH);
	char path[32];

	if (shared < 0)
		return -1;
	close(shared);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", storage_file());
	return tree_mark(open(path, O_RDWR | O_CLOEXEC), node);
}

/* Returns NULL unless the descriptor is one of a GPU's nodes. */
static const struct gpu *gpu_of(int fd)
{
	const struct tree_entry *node = tree_marked(fd);

	return node && node->type == S_IFCHR
		       ? &machine.gpus[minor(node->number) % RENDER_FIRST_MINOR]
		       : NULL;
}

bool render_owns(int fd, unsigned long request)
{
	return _IOC_TYPE(request) == DRM_IOCTL_BASE && gpu_of(fd);
}

/* The caller asks for the lengths first, and then for the text. */
static void give_text(char *out, __kernel_size_t *length, const char *text)
{
	if (out)
		memcpy(out, text, strnlen(text, *length));
	*length = strlen(text);
}

static int get_version(struct drm_version *version)
{
	version->version_major = DRIVER_MAJOR;
	version->version_minor = DRIVER_MINOR;
	version->version_patchlevel = 0;
	give_text(version->name, &version->name_len, "amdgpu");
	give_text(version->date, &version->date_len, "20150101");
	give_text(version->desc, &version->desc_len, SOFTGPU_PRODUCT_NAME);
	return 0;
}

static int get_info(const struct gpu *gpu, const struct drm_amdgpu_info *request)
{
	const struct softgpu_profile *profile = gpu->profile;
	union {
		struct drm_amdgpu_info_device device;
		struct drm_amdgpu_info_vram_gtt sizes;
		u64 number;
	} answer;

	memset(&answer, 0, sizeof(answer));
	if (request->query == AMDGPU_INFO_DEV_INFO) {
		answer.device.device_id = profile->device_id;
		answer.device.family = profile->family_id;
		answer.device.cu_active_number = profile->compute_units;
		answer.device.wave_front_size = profile->wave_size;
		answer.device.max_engine_clock = ENGINE_MHZ * UINT64_C(1000);
		answer.device.max_memory_clock = MEMORY_MHZ * UINT64_C(1000);
	} else if (request->query == AMDGPU_INFO_VRAM_GTT) {
		answer.sizes.vram_size = profile->vram_bytes;
	} else if (request->query == AMDGPU_INFO_VRAM_USAGE) {
		answer.number = profile->vram_bytes - vram_available(gpu);
	} else if (request->query == AMDGPU_INFO_ACCEL_WORKING) {
		answer.number = true;
	} else if (request->query != AMDGPU_INFO_READ_MMR_REG) {
		return EINVAL;
	}
	memcpy((void *)request->return_pointer, &answer, MIN(request->return_size, sizeof(answer)));
	return 0;
}

int render_ioctl(int fd, unsigned long request, void *argument)
{
	if (_IOC_NR(request) == _IOC_NR(DRM_IOCTL_VERSION))
		return get_version(argument);
	if (_IOC_NR(request) == _IOC_NR(DRM_IOCTL_AMDGPU_INFO))
		return get_info(gpu_of(fd), argument);
	return EINVAL;
}

EXPORT int drmOpenRender(int minor)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/dri/renderD%d", minor);
	return open(path, O_RDWR | O_CLOEXEC);
}

EXPORT int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor,
				    amdgpu_device_handle *out)
{
	*major = DRIVER_MAJOR;
	*minor = DRIVER_MINOR;
	*out = (amdgpu_device_handle)gpu_of(fd);
	return *out ? 0 : -ENODEV;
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
	return SOFTGPU_PRODUCT_NAME;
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
