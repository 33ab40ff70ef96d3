/*
 * Storage is the memory behind buffers. All storage that a process allocates lies in one sparse
 * file. Every device descriptor is a duplicate of that file's, and an mmap offset is a position in
 * the file. Another process shares the memory by opening the same file.
 */
#ifndef SOFTGPU_DRIVER_STORAGE_H
#define SOFTGPU_DRIVER_STORAGE_H

#include <amdgpu.h>
#include <sys/types.h>

#include "softgpu/machine.h"

/* An mmap offset of this or more refers to pages in the file of another process. */
#define STORAGE_FOREIGN (1ull << 62)

enum {
	DOORBELL_PAGE_SIZE = 8192
};

struct storage {
	int file;
	u64 offset, size;
	u64 mmap_offset;
	u32 flags;
	const struct gpu *owner;
	u8 *_Atomic view;

	/* The lock in storage.c guards the rest. */
	unsigned int references;
	u32 gem_handle; /* The GEM handle, or 0 until it is shared. */
	ino_t inode;
	struct storage *next_shared;
};

/* Describes shared storage to the processes that import it. It precedes the pages in the file. */
struct share_header {
	u64 magic, size;
	u32 flags, gpu_id, exporter_flags;
	struct amdgpu_bo_metadata metadata;
};

/* Sets errno on failure. */
bool storage_create_file(void);
int storage_file(void);

struct storage *storage_doorbells(const struct gpu *gpu);

/* These three functions return a new reference, or NULL. */
struct storage *storage_create(const struct gpu *gpu, u64 size, u32 flags);
struct storage *storage_import(int dmabuf);
struct storage *storage_import_from(pid_t process, int file, u64 offset);
struct storage *storage_retain(struct storage *storage);
/* The pages are freed once no process holds a reference to them or a dma-buf of them. */
void storage_release(struct storage *storage);

/* Writes the storage's header and gives it a GEM handle, so that it can be imported. */
bool storage_share(struct storage *storage);
/* Returns a new dma-buf descriptor, or -1. */
int storage_export(struct storage *storage, bool close_on_exec);
bool storage_read_header(const struct storage *storage, struct share_header *header);
bool storage_write_header(const struct storage *storage, const struct share_header *header);

/* Returns the mmap offset of the storage with this GEM handle, or 0 if there is none. */
u64 storage_mmap_offset(u32 gem_handle);
/* If the offset refers to imported storage, replaces the file and the offset by the exporter's. */
void storage_locate(int *file, off_t *offset);

/* Returns the mapping through which the GPU accesses the pages. */
u8 *storage_view(struct storage *storage);

#endif
