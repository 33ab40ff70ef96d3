#include "util/handles.h"

#include <string.h>
#include <sys/mman.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#define RANGE_BYTES ((size_t)FEMUR_MAX_HANDLES * FEMUR_HANDLE_BYTES)
/*
 * No freed slot is reused until this many are free, so that a stale handle is detected for a while.
 */
#define QUARANTINED_SLOTS 64

static struct femur_handle *slot(struct femur_handles *handles, uint32_t index)
{
	return (struct femur_handle *)(handles->base + (size_t)index * FEMUR_HANDLE_BYTES);
}

static struct femur_handle *reuse_slot(struct femur_handles *handles)
{
	struct femur_handle *handle = slot(handles, handles->oldest_free);

	handles->oldest_free = handle->next_free;
	handles->free_count--;
	memset(handle + 1, 0, FEMUR_HANDLE_BYTES - sizeof(*handle));
	return handle;
}

/* LeakSanitizer looks for pointers in mapped memory only where it is told to. */
static void announce_next_slot(const struct femur_handles *handles)
{
#ifdef __SANITIZE_ADDRESS__
	if (handles->used_bytes % MIB(1) == 0)
		__lsan_register_root_region(handles->base + handles->used_bytes, MIB(1));
#else
	(void)handles;
#endif
}

static struct femur_handle *new_slot(struct femur_handles *handles)
{
	if (!handles->base) {
		void *range = mmap(NULL, RANGE_BYTES, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (range == MAP_FAILED)
			return NULL;
		/* A huge page would make the first object cost 2 MiB. */
		madvise(range, RANGE_BYTES, MADV_NOHUGEPAGE);
		handles->base = range;
	}
	announce_next_slot(handles);
	return slot(handles, atomic_fetch_add(&handles->used_bytes, FEMUR_HANDLE_BYTES) /
				     FEMUR_HANDLE_BYTES);
}

void *femur_handles_allocate(struct femur_handles *handles)
{
	struct femur_handle *handle = NULL;

	femur_spin_lock(&handles->lock);
	if (handles->free_count <= QUARANTINED_SLOTS && handles->used_bytes < RANGE_BYTES)
		handle = new_slot(handles);
	else if (handles->free_count)
		handle = reuse_slot(handles);
	femur_spin_unlock(&handles->lock);
	return handle;
}

void femur_handles_free(struct femur_handles *handles, void *object)
{
	uint32_t index = ((char *)object - handles->base) / FEMUR_HANDLE_BYTES;

	femur_spin_lock(&handles->lock);
	if (handles->free_count++)
		slot(handles, handles->newest_free)->next_free = index;
	else
		handles->oldest_free = index;
	handles->newest_free = index;
	atomic_store_explicit(&handles->freed, handles->freed + 1, memory_order_relaxed);
	femur_spin_unlock(&handles->lock);
}

void *femur_handles_next(struct femur_handles *handles, void *previous)
{
	size_t offset = previous ? (char *)previous - handles->base + FEMUR_HANDLE_BYTES : 0;

	for (; offset < handles->used_bytes; offset += FEMUR_HANDLE_BYTES) {
		if (femur_handles_find(handles, handles->base + offset))
			return handles->base + offset;
	}
	return NULL;
}
