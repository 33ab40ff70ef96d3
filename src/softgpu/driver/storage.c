/*
 * A dma-buf is a new open file description of the exporter's file, positioned at the pages. Whoever
 * uses shared pages holds a read lock on their header. Such a lock belongs to the file description:
 * it is passed over sockets with it, and ends when it is closed. So Linux counts the references
 * across processes for us.
 */
#include "storage.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/kfd_ioctl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "softgpu/host.h"
#include "vram.h"

#define FILE_NAME "femur-gpu"
/* The file is so large that offsets are never reused. Only touched pages take memory. */
#define FILE_SIZE STORAGE_FOREIGN
/* libhsakmt 5.2 takes the low 32 bits of a doorbell's offset for its place in the page. */
#define DOORBELL_SPACING (1ull << 32)
#define ALIGNMENT (1ull << 21)
#define HEADER_SIZE 4096
#define HEADER_MAGIC 0x6c6562616c756d66u

static int own_file = -1;
static ino_t own_inode;
static _Atomic u64 next_offset = (SOFTGPU_MAX_GPUS + 1) * DOORBELL_SPACING;
static struct storage doorbell_pages[SOFTGPU_MAX_GPUS];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct storage *shared;
static u32 last_gem_handle;

static ino_t inode_of(int file)
{
	struct stat status;

	return fstat(file, &status) == 0 ? status.st_ino : 0;
}

bool storage_create_file(void)
{
	own_file = memfd_create(FILE_NAME, MFD_CLOEXEC);
	own_inode = inode_of(own_file);
	for (unsigned int i = 0; i < machine.gpu_count; i++) {
		doorbell_pages[i] = (struct storage){ .file = own_file,
						      .offset = (i + 1) * DOORBELL_SPACING,
						      .size = DOORBELL_PAGE_SIZE };
	}
	return own_file >= 0 && ftruncate(own_file, FILE_SIZE) == 0;
}

int storage_file(void)
{
	return own_file;
}

struct storage *storage_doorbells(const struct gpu *gpu)
{
	return &doorbell_pages[gpu->index];
}

/* Reserves a range of the file, with room after it for the header of the next storage. */
static u64 take_offset(u64 size)
{
	return atomic_fetch_add(&next_offset,
				DIV_ROUND_UP(size + HEADER_SIZE, ALIGNMENT) * ALIGNMENT);
}

struct storage *storage_create(const struct gpu *gpu, u64 size, u32 flags)
{
	struct storage *storage = malloc(sizeof(*storage));

	if (!storage || ((flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM) && !vram_reserve(gpu, size))) {
		free(storage);
		return NULL;
	}
	*storage = (struct storage){ .file = own_file,
				     .offset = take_offset(size),
				     .size = size,
				     .flags = flags,
				     .owner = gpu,
				     .references = 1,
				     .inode = own_inode };
	storage->mmap_offset = storage->offset;
	return storage;
}

/* Runs an fcntl command on the header's lock. Returns the resulting lock type, or -1. */
static int lock_header(int file, u64 offset, int command, short type)
{
	struct flock range = { .l_type = type, .l_start = offset - HEADER_SIZE, .l_len = 1 };

	return fcntl(file, command, &range) == 0 ? range.l_type : -1;
}

/*
 * Opens a process's file anew and takes a reference to the pages at the offset. Returns -1 if that
 * fails, or if the file does not belong to a software GPU.
 */
static int open_reference(pid_t process, int file, u64 offset, bool close_on_exec)
{
	static const char wanted[] = "/memfd:" FILE_NAME " ";
	char path[64], target[sizeof(wanted)] = "";
	int reference;

	if (process)
		snprintf(path, sizeof(path), "/proc/%d/fd/%d", process, file);
	else
		snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", file);
	if (readlink(path, target, sizeof(target) - 1) < 0 || strcmp(target, wanted) != 0)
		return -1;
	reference = open(path, O_RDWR | (close_on_exec ? O_CLOEXEC : 0));
	if (reference >= 0 && (lock_header(reference, offset, F_OFD_SETLK, F_RDLCK) < 0 ||
			       lseek(reference, offset, SEEK_SET) < 0)) {
		close(reference);
		return -1;
	}
	return reference;
}

bool storage_read_header(const struct storage *storage, struct share_header *header)
{
	return pread(storage->file, header, sizeof(*header), storage->offset - HEADER_SIZE) ==
		       sizeof(*header) &&
	       header->magic == HEADER_MAGIC;
}

bool storage_write_header(const struct storage *storage, const struct share_header *header)
{
	return pwrite(storage->file, header, sizeof(*header), storage->offset - HEADER_SIZE) ==
	       sizeof(*header);
}

static void list_locked(struct storage *storage)
{
	storage->gem_handle = ++last_gem_handle;
	storage->next_shared = shared;
	shared = storage;
}

bool storage_share(struct storage *storage)
{
	const struct share_header header = { .magic = HEADER_MAGIC,
					     .size = storage->size,
					     .flags = storage->flags,
					     .gpu_id = storage->owner->id };
	bool has_handle;

	pthread_mutex_lock(&lock);
	if (!storage->gem_handle && storage_write_header(storage, &header) &&
	    lock_header(storage->file, storage->offset, F_OFD_SETLK, F_RDLCK) >= 0)
		list_locked(storage);
	has_handle = storage->gem_handle;
	pthread_mutex_unlock(&lock);
	return has_handle;
}

int storage_export(struct storage *storage, bool close_on_exec)
{
	return storage_share(storage)
		       ? open_reference(0, storage->file, storage->offset, close_on_exec)
		       : -1;
}

static struct storage *adopt_locked(struct storage model)
{
	struct storage *storage;
	struct share_header header;

	for (storage = shared; storage; storage = storage->next_shared) {
		if (storage->inode == model.inode && storage->offset == model.offset) {
			storage->references++;
			return storage;
		}
	}
	if (!storage_read_header(&model, &header))
		return NULL;
	model.size = header.size;
	model.flags = header.flags;
	model.owner = machine_find_gpu(header.gpu_id);
	storage = model.owner ? malloc(sizeof(*storage)) : NULL;
	if (storage) {
		*storage = model;
		storage->mmap_offset = STORAGE_FOREIGN + take_offset(header.size);
		list_locked(storage);
	}
	return storage;
}

struct storage *storage_import_from(pid_t process, int file, u64 offset)
{
	int reference = open_reference(process, file, offset, true);
	struct storage *storage;

	if (reference < 0)
		return NULL;
	pthread_mutex_lock(&lock);
	storage = adopt_locked((struct storage){ .file = reference,
						 .offset = offset,
						 .references = 1,
						 .inode = inode_of(reference) });
	pthread_mutex_unlock(&lock);
	if (!storage || storage->file != reference)
		close(reference);
	return storage;
}

struct storage *storage_import(int dmabuf)
{
	return storage_import_from(0, dmabuf, lseek(dmabuf, 0, SEEK_CUR));
}

struct storage *storage_retain(struct storage *storage)
{
	pthread_mutex_lock(&lock);
	storage->references++;
	pthread_mutex_unlock(&lock);
	return storage;
}

static void destroy(struct storage *storage)
{
	if (storage->view)
		munmap(storage->view, storage->size);
	/* Unlock before testing, so that if two processes release at once, one frees the pages. */
	if (storage->gem_handle)
		lock_header(storage->file, storage->offset, F_OFD_SETLK, F_UNLCK);
	if (!storage->gem_handle ||
	    lock_header(storage->file, storage->offset, F_OFD_GETLK, F_WRLCK) == F_UNLCK)
		fallocate(storage->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
			  storage->offset - HEADER_SIZE, storage->size + HEADER_SIZE);
	if (storage->file != own_file)
		close(storage->file);
	else if (storage->flags & KFD_IOC_ALLOC_MEM_FLAGS_VRAM)
		vram_release(storage->owner, storage->size);
	free(storage);
}

void storage_release(struct storage *storage)
{
	bool last;

	pthread_mutex_lock(&lock);
	last = !--storage->references;
	if (last && storage->gem_handle) {
		struct storage **link = &shared;

		while (*link != storage)
			link = &(*link)->next_shared;
		*link = storage->next_shared;
	}
	pthread_mutex_unlock(&lock);
	if (last)
		destroy(storage);
}

u64 storage_mmap_offset(u32 gem_handle)
{
	u64 offset = 0;

	pthread_mutex_lock(&lock);
	for (const struct storage *storage = shared; storage && !offset;
	     storage = storage->next_shared) {
		if (storage->gem_handle == gem_handle)
			offset = storage->mmap_offset;
	}
	pthread_mutex_unlock(&lock);
	return offset;
}

void storage_locate(int *file, off_t *offset)
{
	pthread_mutex_lock(&lock);
	for (const struct storage *storage = shared; storage; storage = storage->next_shared) {
		if (*offset - storage->mmap_offset < storage->size) {
			*file = storage->file;
			*offset += storage->offset - storage->mmap_offset;
			break;
		}
	}
	pthread_mutex_unlock(&lock);
}

u8 *storage_view(struct storage *storage)
{
	u8 *existing = storage->view;
	u8 *view;

	if (existing)
		return existing;
	view = mmap(NULL, storage->size, PROT_READ | PROT_WRITE, MAP_SHARED, storage->file,
		    storage->offset);
	if (view == MAP_FAILED)
		host_abort("cannot map a buffer: %s", strerror(errno));
	/* Otherwise a core dump would allocate every page that was never touched. */
	madvise(view, storage->size, MADV_DONTDUMP);
	if (atomic_compare_exchange_strong(&storage->view, &existing, view))
		return view;
	munmap(view, storage->size);
	return existing;
}
