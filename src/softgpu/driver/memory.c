#include "memory.h"

#include <errno.h>
#include <stdlib.h>

#include "svm.h"
#include "vm.h"
#include "vram.h"

void memory_destroy_buffer(struct buffer *buffer)
{
	for (unsigned int i = 0; i < machine.gpu_count; i++)
		vm_unmap(&machine.gpus[i], buffer);
	if (buffer->storage)
		storage_release(buffer->storage);
	free(buffer);
}

int memory_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args)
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
	if (hooks.poison_buffer)
		hooks.poison_buffer(&model);
	args->handle = (u64)buffer_clone(model);
	return args->handle ? 0 : ENOMEM;
}

int memory_free(const struct kfd_ioctl_free_memory_of_gpu_args *args)
{
	memory_destroy_buffer(buffer_from_handle(args->handle));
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

int memory_map(struct kfd_ioctl_map_memory_to_gpu_args *args)
{
	return for_each_gpu(vm_map, args->handle, args->device_ids_array_ptr, args->n_devices,
			    &args->n_success);
}

int memory_unmap(struct kfd_ioctl_unmap_memory_from_gpu_args *args)
{
	return for_each_gpu(vm_unmap, args->handle, args->device_ids_array_ptr, args->n_devices,
			    &args->n_success);
}

int memory_available(struct kfd_ioctl_get_available_memory_args *args)
{
	const struct gpu *gpu = machine_find_gpu(args->gpu_id);

	if (!gpu)
		return EINVAL;
	args->available = vram_available(gpu);
	return 0;
}

int memory_svm(struct kfd_ioctl_svm_args *args)
{
	int error = svm_validate(args);

	if (error)
		return error;
	if (vm_overlaps_buffer(args->start_addr, args->size))
		return EADDRINUSE;
	error = svm_run(args);
	if (args->op == KFD_IOCTL_SVM_OP_SET_ATTR)
		vm_expire_tlbs();
	return error;
}
