/* The ioctls that pass buffers between processes. Each returns 0 or an error number. */
#ifndef SOFTGPU_DRIVER_SHARE_H
#define SOFTGPU_DRIVER_SHARE_H

#include <linux/kfd_ioctl.h>

#include "softgpu/types.h"

/*
 * EXPORT_DMABUF is newer than Debian 12's header. The IPC ioctls exist only in AMD's DKMS driver.
 */
enum {
	REQUEST_EXPORT_DMABUF = 0x24,
	REQUEST_IPC_IMPORT = 0x80,
	REQUEST_IPC_EXPORT = 0x81,
};

struct export_dmabuf_args;
struct ipc_export_args;
struct ipc_import_args;

int share_export_dmabuf(struct export_dmabuf_args *args);
int share_describe_dmabuf(struct kfd_ioctl_get_dmabuf_info_args *args);
int share_import_dmabuf(struct kfd_ioctl_import_dmabuf_args *args);
int share_export_ipc(struct ipc_export_args *args);
int share_import_ipc(struct ipc_import_args *args);

#endif
