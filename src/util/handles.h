/*
 * Objects whose addresses programs hold as handles. Each kind lives in one reserved range that is
 * never unmapped, so any pointer can be checked without a lock and without touching foreign memory.
 */
#ifndef FEMUR_UTIL_HANDLES_H
#define FEMUR_UTIL_HANDLES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/lock.h"

#define FEMUR_MAX_HANDLES (1u << 20)
/* The size of every object: two cache lines, so that threads do not share one. */
#define FEMUR_HANDLE_BYTES 128

/* The first member of each object. */
struct femur_handle {
	atomic_bool live;
	uint32_t next_free;
};

struct femur_handles {
	char *_Atomic base;
	_Atomic size_t used_bytes;
	_Atomic uint64_t freed; /* Counts the objects that have been freed. */
	struct femur_spinlock lock;
	uint32_t oldest_free, newest_free, free_count;
};

#define FEMUR_DEFINE_HANDLES(name, type) \
	_Static_assert(sizeof(type) <= FEMUR_HANDLE_BYTES, #type " outgrew its slot"); \
	struct femur_handles name

/* Returns a zeroed object, or NULL. It is no valid handle until femur_handle_publish. */
void *femur_handles_allocate(struct femur_handles *handles);
/* Frees an object that was never published, or has been revoked. */
void femur_handles_free(struct femur_handles *handles, void *object);
/*
 * Returns the live object after `previous`, or the first if that is NULL. Returns NULL at the end.
 */
void *femur_handles_next(struct femur_handles *handles, void *previous);

static inline void femur_handle_publish(struct femur_handle *handle)
{
	atomic_store_explicit(&handle->live, true, memory_order_release);
}

/* Makes the handle invalid. If several threads do so at once, exactly one of them gets true. */
static inline bool femur_handle_revoke(struct femur_handle *handle)
{
	return atomic_exchange(&handle->live, false);
}

/* Returns `pointer` if it is a live object of this kind, and NULL otherwise. */
static inline void *femur_handles_find(struct femur_handles *handles, void *pointer)
{
	size_t used = atomic_load_explicit(&handles->used_bytes, memory_order_acquire);
	char *base = atomic_load_explicit(&handles->base, memory_order_relaxed);
	size_t offset = (uintptr_t)pointer - (uintptr_t)base;
	struct femur_handle *handle = pointer;

	if (unlikely(!handle || offset >= used || offset % FEMUR_HANDLE_BYTES))
		return NULL;
	return likely(atomic_load_explicit(&handle->live, memory_order_acquire)) ? pointer : NULL;
}

#endif
