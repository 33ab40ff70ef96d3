/*
 * The pages behind buffers, and the one sparse file that holds a process's own. Every device
 * descriptor is a duplicate of that file, and an mmap offset is a position in it. Another process
 * opens the same file, so sharing copies nothing.
 */
#ifndef SOFTGPU_DRIVER_STORAGE_H
#define SOFTGPU_DRIVER_STORAGE_H

#include <amdgpu.h>
#include <sys/types.h>

#include "softgpu/machine.h"

/* mmap offsets from here on stand for pages in the file of another process. */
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
	u32 name; /* 0 until it is shared. */
	ino_t inode;
	struct storage *next_shared;
};

/* What every process that shares the pages knows of them. It lies in the file, before them. */
struct label {
	u64 magic, size;
	u32 flags, gpu_id, exporter_flags;
	struct amdgpu_bo_metadata metadata;
};

/* Sets errno on failure. */
bool storage_create_file(void);
int storage_file(void);

struct storage *storage_doorbells(const struct gpu *gpu);
u64 storage_free_vram(const struct gpu *gpu);

/* These three give a reference, or NULL. */
struct storage *storage_create(const struct gpu *gpu, u64 size, u32 flags);
struct storage *storage_import(int dmabuf);
struct storage *storage_import_from(pid_t process, int file, u64 offset);
struct storage *storage_retain(struct storage *storage);
/* The pages go once no process has a reference to them, or a dma-buf. */
void storage_release(struct storage *storage);

/* Gives the storage a label and a name, with which it can be imported. */
bool storage_share(struct storage *storage);
/* A new dma-buf descriptor, or -1. */
int storage_export(struct storage *storage, bool close_on_exec);
bool storage_read_label(const struct storage *storage, struct label *label);
bool storage_write_label(const struct storage *storage, const struct label *label);

/* Of shared storage; 0 if none has that name. */
u64 storage_mmap_offset(u32 name);
/* Turns an mmap offset from STORAGE_FOREIGN on into a file and a position, if it is one of ours. */
void storage_locate(int *file, off_t *offset);

/* The GPU's own mapping of the pages. */
u8 *storage_view(struct storage *storage);

#endif
