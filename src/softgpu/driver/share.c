#include "share.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "buffer.h"

struct export_dmabuf_args {
	u64 handle;
	u32 flags;
	i32 dmabuf;
};

/* An IPC handle has 16 bytes whose meaning is up to the driver. */
struct ipc_name {
	i32 process, file;
	u64 offset;
};

struct ipc_export_args {
	u64 handle;
	struct ipc_name name;
	u32 gpu_id, flags;
};

struct ipc_import_args {
	u64 handle, address, mmap_offset;
	struct ipc_name name;
	u32 gpu_id, flags;
};

/* The program's own pages have no storage, and Linux does not export them either. */
int share_export_dmabuf(struct export_dmabuf_args *args)
{
	struct storage *storage = buffer_from_handle(args->handle)->storage;

	if (!storage)
		return EPERM;
	args->dmabuf = storage_export(storage, args->flags & O_CLOEXEC);
	return args->dmabuf < 0 ? EMFILE : 0;
}

int share_describe_dmabuf(struct kfd_ioctl_get_dmabuf_info_args *args)
{
	struct storage *storage = storage_import(args->dmabuf_fd);
	u32 room = args->metadata_size;
	struct share_header header;
	bool read;

	if (!storage)
		return EINVAL;
	read = storage_read_header(storage, &header);
	storage_release(storage);
	if (!read)
		return EINVAL;
	args->size = header.size;
	args->gpu_id = header.gpu_id;
	args->flags = header.flags & (KFD_IOC_ALLOC_MEM_FLAGS_VRAM | KFD_IOC_ALLOC_MEM_FLAGS_GTT |
				      KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC);
	args->metadata_size = header.metadata.size_metadata;
	if (!args->metadata_ptr)
		return 0;
	if (room < args->metadata_size)
		return EINVAL;
	memcpy((void *)args->metadata_ptr, header.metadata.umd_metadata, args->metadata_size);
	return 0;
}

int share_import_dmabuf(struct kfd_ioctl_import_dmabuf_args *args)
{
	struct storage *storage = storage_import(args->dmabuf_fd);

	if (!storage)
		return EINVAL;
	args->handle = (u64)buffer_create(storage, args->va_addr);
	return args->handle ? 0 : ENOMEM;
}

int share_export_ipc(struct ipc_export_args *args)
{
	struct storage *storage = buffer_from_handle(args->handle)->storage;
	struct share_header header;

	if (!storage)
		return EPERM;
	if (!storage_share(storage) || !storage_read_header(storage, &header))
		return ENOMEM;
	header.exporter_flags = args->flags;
	args->name = (struct ipc_name){ getpid(), storage->file, storage->offset };
	return storage_write_header(storage, &header) ? 0 : ENOMEM;
}

int share_import_ipc(struct ipc_import_args *args)
{
	struct storage *storage =
		storage_import_from(args->name.process, args->name.file, args->name.offset);
	struct share_header header;

	if (!storage)
		return EINVAL;
	args->flags = storage_read_header(storage, &header) ? header.exporter_flags : 0;
	args->mmap_offset = storage->mmap_offset;
	args->handle = (u64)buffer_create(storage, args->address);
	return args->handle ? 0 : ENOMEM;
}
