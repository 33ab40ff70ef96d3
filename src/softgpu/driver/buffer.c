#include "buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "softgpu/host.h"
#include "vm.h"

/* So large that offsets need never be reused. Only the pages that are touched exist. */
#define FILE_SIZE (1ull << 62)
/* libhsakmt 5.2 takes the low 32 bits of a doorbell's offset for its place in the page. */
#define DOORBELL_SPACING (1ull << 32)
#define BUFFER_ALIGNMENT (1ull << 21)

static int file = -1;
static _Atomic u64 next_offset = (SOFTGPU_MAX_GPUS + 1) * DOORBELL_SPACING;
static _Atomic u64 vram_used[SOFTGPU_MAX_GPUS];
static struct buffer doorbell_pages[SOFTGPU_MAX_GPUS];

bool buffer_create_file(void)
{
	for (unsigned int i = 0; i < machine.gpu_count; i++) {
		doorbell_pages[i].size = DOORBELL_PAGE_SIZE;
		doorbell_pages[i].file_offset = (i + 1) * DOORBELL_SPACING;
	}
	file = memfd_create("femur-gpu", MFD_CLOEXEC);
	return file >= 0 && ftruncate(file, FILE_SIZE) == 0;
}

int buffer_file(void)
{
	return file;
}

struct buffer *buffer_from_handle(u64 handle)
{
	return (struct buffer *)handle;
}

u8 *buffer_view(struct buffer *buffer)
{
	u8 *existing = buffer->view;
	u8 *view;

	if (existing)
		return existing;
	view = mmap(NULL, buffer->size, PROT_READ | PROT_WRITE, MAP_SHARED, file,
		    buffer->file_offset);
	if (view == MAP_FAILED)
		host_abort("cannot map a buffer: %s", strerror(errno));
	/* A core dump would give every untouched page memory. */
	madvise(view, buffer->size, MADV_DONTDUMP);
	if (atomic_compare_exchange_strong(&buffer->view, &existing, view))
		return view;
	munmap(view, buffer->size);
	return existing;
}

u64 buffer_doorbell_offset(const struct gpu *gpu)
{
	return doorbell_pages[gpu->index].file_offset;
}

u64 *buffer_doorbells(const struct gpu *gpu)
{
	return (u64 *)buffer_view(&doorbell_pages[gpu->index]);
}

static bool reserve_vram(const struct gpu *gpu, u64 size)
{
	u64 used = vram_used[gpu->index];

	do {
		if (size > gpu->profile->vram_bytes - used)
			return false;
	} while (!atomic_compare_exchange_weak(&vram_used[gpu->index], &used, used + size));
	return true;
}

/* msync does nothing to ordinary memory, but fails if any page of the range is unmapped. */
static bool host_range_exists(u64 start, u64 size)
{
	return msync((void *)start, size, MS_ASYNC) == 0;
}

int buffer_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
	const struct gpu *gpu = machine_find_gpu(args->gpu_id);
	bool is_host_range = args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
	struct buffer *buffer;

	if (!gpu || !args->size)
		return EINVAL;
	if (is_host_range && !host_range_exists(args->mmap_offset, args->size))
		return EFAULT;
	buffer = malloc(sizeof(*buffer));
	if (!buffer)
		return ENOMEM;
	if ((args->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) && !reserve_vram(gpu, args->size)) {
		free(buffer);
		return ENOMEM;
	}

	*buffer = (struct buffer){
		.address = args->va_addr,
		.size = args->size,
		.flags = args->flags,
		.owner = gpu,
	};
	if (is_host_range) {
		buffer->view = (u8 *)args->mmap_offset;
	} else if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) {
		buffer->size = MIN(args->size, DOORBELL_PAGE_SIZE);
		buffer->view = (u8 *)buffer_doorbells(gpu);
	} else {
		buffer->file_offset =
			atomic_fetch_add(&next_offset, DIV_ROUND_UP(args->size, BUFFER_ALIGNMENT) *
							       BUFFER_ALIGNMENT);
		args->mmap_offset = buffer->file_offset;
	}
	args->handle = (u64)buffer;
	return 0;
}

int buffer_free(const struct kfd_ioctl_free_memory_of_gpu_args *args)
{
	struct buffer *buffer = buffer_from_handle(args->handle);

	for (unsigned int i = 0; i < machine.gpu_count; i++)
		vm_unmap(&machine.gpus[i], buffer);
	if (buffer->file_offset) {
		if (buffer->view)
			munmap(buffer->view, buffer->size);
		fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, buffer->file_offset,
			  buffer->size);
	}
	if (buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM)
		vram_used[buffer->owner->index] -= buffer->size;
	free(buffer);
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
	args->available = gpu->profile->vram_bytes - vram_used[gpu->index];
	return 0;
}
