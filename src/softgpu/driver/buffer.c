#include "buffer.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "softgpu/strict/strict.h"
#include "vm.h"

struct buffer *buffer_from_handle(u64 handle)
{
	return (struct buffer *)handle;
}

u8 *buffer_view(struct buffer *buffer)
{
	return (u8 *)((buffer->storage ? (u64)storage_view(buffer->storage) : 0) + buffer->offset);
}

u64 buffer_doorbell_offset(const struct gpu *gpu)
{
	return storage_doorbells(gpu)->offset;
}

u64 *buffer_doorbells(const struct gpu *gpu)
{
	return (u64 *)storage_view(storage_doorbells(gpu));
}

/* msync does nothing to ordinary memory, but fails if any page of the range is unmapped. */
bool buffer_host_range_exists(u64 start, u64 size)
{
	return msync((void *)start, size, MS_ASYNC) == 0;
}

static struct buffer *duplicate(struct buffer model)
{
	struct buffer *buffer = malloc(sizeof(*buffer));

	if (buffer)
		*buffer = model;
	else if (model.storage)
		storage_release(model.storage);
	return buffer;
}

struct buffer *buffer_create(struct storage *storage, u64 address)
{
	return duplicate((struct buffer){
		.address = address,
		.size = storage->size,
		.flags = BUFFER_WRITABLE | KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE,
		.storage = storage,
	});
}

void buffer_destroy(struct buffer *buffer)
{
	for (unsigned int i = 0; i < machine.gpu_count; i++)
		vm_unmap(&machine.gpus[i], buffer);
	if (buffer->storage)
		storage_release(buffer->storage);
	free(buffer);
}

int buffer_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	const struct gpu *gpu = machine_find_gpu(args->gpu_id);
	struct buffer model = { .address = args->va_addr,
				.size = args->size,
				.flags = args->flags };

	if (!gpu || !args->size)
		return EINVAL;
	if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) {
		if (!buffer_host_range_exists(args->mmap_offset, args->size))
			return EFAULT;
		model.offset = args->mmap_offset;
	} else if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) {
		model.size = MIN(args->size, DOORBELL_PAGE_SIZE);
		model.offset = (u64)buffer_doorbells(gpu);
	} else {
		model.storage = storage_create(gpu, args->size, args->flags);
		if (!model.storage)
			return ENOMEM;
		args->mmap_offset = model.storage->mmap_offset;
	}
	if (machine.strict)
		strict_poison_buffer(&model);
	args->handle = (u64)duplicate(model);
	return args->handle ? 0 : ENOMEM;
}

int buffer_free(const struct kfd_ioctl_free_memory_of_gpu_args *args)
{
	buffer_destroy(buffer_from_handle(args->handle));
	return 0;
}

static int for_each_gpu(int (*apply)(const struct gpu *, struct buffer *), u64 handle, u64 ids,
			u32 count, u32 *done)
{
	for (; *done < count; ++*done) {
		const struct gpu *gpu = machine_find_gpu(((const u32 *)ids)[*done]);
		int error = gpu ? apply(gpu, buffer_from_handle(handle)) : EINVAL;

		if (error)
			return error;
	}
	return 0;
}

int buffer_map(struct kfd_ioctl_map_memory_to_gpu_args *args)
{
	return for_each_gpu(vm_map, args->handle, args->device_ids_array_ptr, args->n_devices,
			    &args->n_success);
}

int buffer_unmap(struct kfd_ioctl_unmap_memory_from_gpu_args *args)
{
	return for_each_gpu(vm_unmap, args->handle, args->device_ids_array_ptr, args->n_devices,
			    &args->n_success);
}

int buffer_available(struct kfd_ioctl_get_available_memory_args *args)
{
	const struct gpu *gpu = machine_find_gpu(args->gpu_id);

	if (!gpu)
		return EINVAL;
	args->available = storage_free_vram(gpu);
	return 0;
}
