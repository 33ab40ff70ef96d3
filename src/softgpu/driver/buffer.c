#include "buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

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

struct buffer *buffer_clone(struct buffer model)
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
	return buffer_clone((struct buffer){
		.address = address,
		.size = storage->size,
		.flags = BUFFER_WRITABLE | KFD_IOC_ALLOC_MEM_FLAGS_EXECUTABLE,
		.storage = storage,
	});
}
