/* As in libdrm, a failure is a negative error number. ROCr serialises the calls on one object. */
#include "gem.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "interpose.h"
#include "memory.h"
#include "render.h"
#include "vm.h"

/* libdrm leaves this type opaque. */
struct amdgpu_bo {
	const struct gpu *gpu;
	struct storage *storage;
	struct buffer *mappings;
	void *cpu_address;
};

bool gem_owns(int fd, unsigned long request)
{
	return (u32)request == DRM_IOCTL_AMDGPU_GEM_MMAP && fd == storage_file();
}

int gem_ioctl(void *argument)
{
	union drm_amdgpu_gem_mmap *args = argument;

	args->out.addr_ptr = storage_mmap_offset(args->in.handle);
	return args->out.addr_ptr ? 0 : ENOENT;
}

EXPORT int amdgpu_bo_import(amdgpu_device_handle device, enum amdgpu_bo_handle_type type,
			    uint32_t dmabuf, struct amdgpu_bo_import_result *out)
{
	struct storage *storage =
		type == amdgpu_bo_handle_type_dma_buf_fd ? storage_import(dmabuf) : NULL;
	struct amdgpu_bo *object;

	if (!storage)
		return -EINVAL;
	object = malloc(sizeof(*object));
	if (!object) {
		storage_release(storage);
		return -ENOMEM;
	}
	*object = (struct amdgpu_bo){ .gpu = render_gpu(device), .storage = storage };
	*out = (struct amdgpu_bo_import_result){ object, storage->size };
	return 0;
}

EXPORT int amdgpu_bo_export(amdgpu_bo_handle object, enum amdgpu_bo_handle_type type, uint32_t *out)
{
	if (type == amdgpu_bo_handle_type_kms)
		*out = object->storage->gem_handle;
	else if (type == amdgpu_bo_handle_type_dma_buf_fd)
		*out = storage_export(object->storage, true);
	else
		return -EINVAL;
	return (int)*out < 0 ? -EMFILE : 0;
}

static void unmap(struct buffer **link)
{
	struct buffer *buffer = *link;

	*link = buffer->next;
	memory_destroy_buffer(buffer);
}

EXPORT int amdgpu_bo_free(amdgpu_bo_handle object)
{
	while (object->mappings)
		unmap(&object->mappings);
	if (object->cpu_address)
		munmap(object->cpu_address, object->storage->size);
	storage_release(object->storage);
	free(object);
	return 0;
}

static int map(struct amdgpu_bo *object, u64 offset, u64 size, u64 address)
{
	struct buffer *buffer;
	int error;

	if (!size || offset > object->storage->size || size > object->storage->size - offset ||
	    (offset | address) % PAGE_SIZE)
		return EINVAL;
	buffer = buffer_create(storage_retain(object->storage), address);
	if (!buffer)
		return ENOMEM;
	buffer->offset = offset;
	buffer->size = DIV_ROUND_UP(size, PAGE_SIZE) * PAGE_SIZE;
	buffer->next = object->mappings;
	object->mappings = buffer;
	error = vm_map(object->gpu, buffer);
	if (error)
		unmap(&object->mappings);
	return error;
}

/* libdrm ignores the flags, and allows every kind of access. */
EXPORT int amdgpu_bo_va_op(amdgpu_bo_handle object, uint64_t offset, uint64_t size,
			   uint64_t address, uint64_t flags, uint32_t operation)
{
	(void)flags;
	if (operation == AMDGPU_VA_OP_MAP)
		return -map(object, offset, size, address);
	if (operation != AMDGPU_VA_OP_UNMAP)
		return -EINVAL;
	for (struct buffer **link = &object->mappings; *link; link = &(*link)->next) {
		if ((*link)->address == address) {
			unmap(link);
			return 0;
		}
	}
	return -ENOENT;
}

EXPORT int amdgpu_bo_cpu_map(amdgpu_bo_handle object, void **out)
{
	const struct storage *storage = object->storage;

	*out = object->cpu_address
		       ?: mmap(NULL, storage->size, PROT_READ | PROT_WRITE, MAP_SHARED,
			       storage->file, storage->offset);
	if (*out == MAP_FAILED)
		return -ENOMEM;
	object->cpu_address = *out;
	return 0;
}

EXPORT int amdgpu_bo_query_info(amdgpu_bo_handle object, struct amdgpu_bo_info *info)
{
	struct share_header header;

	if (!storage_read_header(object->storage, &header))
		return -EINVAL;
	*info = (struct amdgpu_bo_info){
		.alloc_size = header.size,
		.phys_alignment = PAGE_SIZE,
		.preferred_heap = header.flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM
					  ? AMDGPU_GEM_DOMAIN_VRAM
					  : AMDGPU_GEM_DOMAIN_GTT,
		.metadata = header.metadata,
	};
	return 0;
}

EXPORT int amdgpu_bo_set_metadata(amdgpu_bo_handle object, struct amdgpu_bo_metadata *metadata)
{
	struct share_header header;

	if (metadata->size_metadata > sizeof(metadata->umd_metadata) ||
	    !storage_read_header(object->storage, &header))
		return -EINVAL;
	header.metadata = *metadata;
	return storage_write_header(object->storage, &header) ? 0 : -ENOMEM;
}
