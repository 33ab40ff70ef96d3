/* A buffer is a range of GPU addresses, backed by storage or by the program's own pages. */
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
	/*
	 * The buffer begins `offset` bytes into the storage. Without storage, `offset` is a host
	 * pointer.
	 */
	struct storage *storage;
	u64 offset;
	/* Whether a wave has fetched instructions from it. The lock in vm.c guards this. */
	bool executed;
	/* Links the mappings of one libdrm buffer object. */
	struct buffer *next;
};

/*
 * Creates a buffer that covers all of the storage and allows every access. It takes over the
 * caller's reference to the storage, even when it returns NULL.
 */
struct buffer *buffer_create(struct storage *storage, u64 address);
/* Allocates a copy of the model, and takes over its reference in the same way. */
struct buffer *buffer_clone(struct buffer model);

bool buffer_host_range_exists(u64 start, u64 size);

struct buffer *buffer_from_handle(u64 handle);

/*
 * Returns the host pointer through which the GPU accesses the buffer until it is freed. The GPU
 * address will not do: the program may have mapped it without access, or the buffer may be
 * registered memory that lies elsewhere.
 */
u8 *buffer_view(struct buffer *buffer);

u64 buffer_doorbell_offset(const struct gpu *gpu);
u64 *buffer_doorbells(const struct gpu *gpu);

#endif
