/* Pools, from which memory is allocated and to which it is freed in a stream's order. */
#ifndef FEMUR_MEMPOOL_POOL_H
#define FEMUR_MEMPOOL_POOL_H

#include "queue/wait.h"
#include "stream/stream.h"

enum femur_pool_value {
	/* Whether a stream may have memory that another freed, and that is not known to be idle, */
	FEMUR_POOL_REUSE_FOLLOWED, /* if it has waited for an event after the free; */
	FEMUR_POOL_REUSE_POLLED,   /* if the GPU turns out to be past the free; */
	FEMUR_POOL_REUSE_AWAITED, /* by being made to wait for the free, if nothing else is left. */
	FEMUR_POOL_THRESHOLD,	  /* The bytes that the pool may keep when the host has waited. */
	FEMUR_POOL_RESERVED,
	FEMUR_POOL_RESERVED_PEAK,
	FEMUR_POOL_USED,
	FEMUR_POOL_USED_PEAK,
	FEMUR_POOL_VALUES,
};

struct femur_pool {
	struct femur_handle handle;
	struct femur_device *device;
	bool exportable, managed;
	_Atomic uint64_t readers, writers; /* Masks of devices, as the program has set them. */
	struct femur_pool_state *state;	   /* It outlives the pool while it has allocations. */
};

extern FEMUR_API struct femur_handles femur_stream_pools;
/* The devices on which a wait by the host may leave a pool with memory to release. */
extern FEMUR_API _Atomic uint64_t femur_pools_to_trim;

FEMUR_API enum femur_status femur_pool_create(struct femur_device *device, size_t limit,
					      bool exportable, bool managed,
					      struct femur_pool **out_pool);
/* Allocations from it stay valid. A default pool cannot be destroyed. */
FEMUR_API enum femur_status femur_pool_destroy(struct femur_pool *pool);

/* A device has one of each for its own memory, and for managed memory. NULL if memory ran out. */
FEMUR_API struct femur_pool *femur_pool_default(struct femur_device *device, bool managed);
FEMUR_API struct femur_pool *femur_pool_current(struct femur_device *device, bool managed);
FEMUR_API void femur_pool_make_current(struct femur_pool *pool);

/* With `wasteful`, it may take a little of a large chunk, which then cannot be released. */
enum femur_status femur_pool_take(struct femur_pool *pool, struct femur_stream *stream, size_t size,
				  bool wasteful, void **out_base);
FEMUR_API enum femur_status femur_pool_free_after(void *base, struct femur_stream *stream);
/* Without `wait`, the caller knows that its own use of the memory is over. */
FEMUR_API enum femur_status femur_pool_free(void *base, bool wait);

FEMUR_API uint64_t femur_pool_get(struct femur_pool *pool, enum femur_pool_value which);
/* The counts of bytes cannot be set, except that a peak can be set to 0. */
FEMUR_API enum femur_status femur_pool_set(struct femur_pool *pool, enum femur_pool_value which,
					   uint64_t value);
/* Taking access away changes no mapping: a kernel or a copy may be using it. */
FEMUR_API enum femur_status femur_pool_set_access(struct femur_pool *pool,
						  const struct femur_device *device, bool reads,
						  bool writes);
FEMUR_API void femur_pool_trim(struct femur_pool *pool, size_t keep);

/* A descriptor from which another process makes a pool on the same GPU. */
FEMUR_API enum femur_status femur_pool_export(const struct femur_pool *pool, int *out_descriptor);
FEMUR_API enum femur_status femur_pool_import(int descriptor, struct femur_pool **out_pool);

/* Adds the points at which the pending frees of the device's pools are over. */
void femur_pools_list_pending(struct femur_device *device, femur_sync_points *points);
/* Releases all the idle memory of the device's pools, and returns whether there was any. */
bool femur_pools_release_idle(struct femur_device *device);
/* Of an idle device. Its default pool is as new afterwards, and the others are destroyed. */
void femur_pools_reset(struct femur_device *device);

FEMUR_API FEMUR_COLD void femur_pools_trim_to_thresholds(const struct femur_device *device);

/* Passes on the result of a wait or a poll. After a wait, the device's pools are trimmed. */
static inline enum femur_status femur_pools_after(const struct femur_device *device,
						  enum femur_status status, bool waited)
{
	const uint64_t due = atomic_load_explicit(&femur_pools_to_trim, memory_order_relaxed);

	if (unlikely(due & femur_device_mask(device)) && waited && !status)
		femur_pools_trim_to_thresholds(device);
	return status;
}

#endif
