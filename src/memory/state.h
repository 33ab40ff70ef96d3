/* What each device keeps about its memory. */
#ifndef FEMUR_MEMORY_STATE_H
#define FEMUR_MEMORY_STATE_H

#include "memory/map.h"

/* There are few, since each may keep one of ROCr's blocks from a kernel that needs scratch. */
#define FEMUR_CACHED_ALLOCATIONS 32

struct femur_memory_state {
	_Atomic size_t used_bytes;
	_Atomic uint64_t peers; /* The devices that have asked for access to this one. */

	struct femur_allocation_cache {
		struct femur_spinlock lock;
		unsigned count;
		struct femur_allocation *items[FEMUR_CACHED_ALLOCATIONS]; /* The latest is last. */
	} cache;

	/* The bytes that ROCr has rounded or packed for us, where the heap could have done better.
	 */
	_Atomic size_t loosely_packed;
	struct femur_mutex heap_lock;
	struct femur_heap *heap; /* It is made at first use. */

	struct femur_allocation foreign; /* See foreign.h. */
};

#endif
