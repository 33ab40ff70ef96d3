/* Buffers: storage, or pages of the program's, at an address in the GPUs' address spaces. */
#ifndef SOFTGPU_DRIVER_BUFFER_H
#define SOFTGPU_DRIVER_BUFFER_H

#include <linux/kfd_ioctl.h>

#include "storage.h"

/* KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE, which Linux's header shifts into the sign of an int. */
#define BUFFER_WRITABLE (1u << 31)

struct buffer {
	u64 address;
	u64 size;
	u32 flags;
	/* It begins `offset` bytes into the storage or, with none, at the pointer `offset`. */
	struct storage *storage;
	u64 offset;
	/* Whether a wave has fetched instructions from it. The lock in vm.c guards this. */
	bool executed;
	/* Among the mappings of one libdrm object. */
	struct buffer *next;
};

/* All of the storage, open to every access. Takes over the reference, also when it gives NULL. */
struct buffer *buffer_create(struct storage *storage, u64 address);
void buffer_destroy(struct buffer *buffer);

bool buffer_host_range_exists(u64 start, u64 size);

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
