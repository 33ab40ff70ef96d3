/*
 * Buffers, and the one sparse file that holds them. Every device descriptor is a duplicate of that
 * file and every mmap offset a position in it, so the program's mmap calls need no wrapper.
 */
#ifndef SOFTGPU_DRIVER_BUFFER_H
#define SOFTGPU_DRIVER_BUFFER_H

#include <linux/kfd_ioctl.h>

#include "softgpu/machine.h"

enum {
	DOORBELL_PAGE_SIZE = 8192
};

struct buffer {
	u64 address;
	u64 size;
	u32 flags;
	const struct gpu *owner;
	u64 file_offset;
	/* See buffer_view. */
	u8 *_Atomic view;
	/* Whether a wave has fetched instructions from it. The lock in vm.c guards this. */
	bool executed;
};

/* Sets errno on failure. */
bool buffer_create_file(void);
int buffer_file(void);

/* The ioctls. Each returns 0 or an error number. */
int buffer_allocate(struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int buffer_free(const struct kfd_ioctl_free_memory_of_gpu_args *args);
int buffer_map(struct kfd_ioctl_map_memory_to_gpu_args *args);
int buffer_unmap(struct kfd_ioctl_unmap_memory_from_gpu_args *args);
int buffer_available(struct kfd_ioctl_get_available_memory_args *args);

struct buffer *buffer_from_handle(u64 handle);

/*
 * Where the GPU reads and writes the buffer, until it is freed. The buffer's address will not do:
 * the program may have mapped it without access, or registered memory that lies elsewhere.
 */
u8 *buffer_view(struct buffer *buffer);

u64 buffer_doorbell_offset(const struct gpu *gpu);
u64 *buffer_doorbells(const struct gpu *gpu);

#endif
