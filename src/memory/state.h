/* What each device keeps about its memory. */
#ifndef FEMUR_MEMORY_STATE_H
#define FEMUR_MEMORY_STATE_H

#include "memory/map.h"

/* There are few, since each may keep one of ROCr's 2 MiB blocks from a kernel that needs scratch.
 */
#define FEMUR_CACHED_ALLOCATIONS 32
/* The sizes that slabs serve are the powers of two between these. */
#define FEMUR_SLAB_SMALLEST_LOG 8
#define FEMUR_SLAB_LARGEST_LOG 19

struct femur_memory_state {
	_Atomic size_t used_bytes;
	_Atomic uint64_t peers; /* The devices that have asked for access to this one. */

	struct femur_allocation_cache {
		struct femur_spinlock lock;
		unsigned count;
		struct femur_allocation *items[FEMUR_CACHED_ALLOCATIONS]; /* The latest is last. */
	} cache;

	struct femur_mutex slab_lock;
	struct femur_slab_class {
		FEMUR_VECTOR(char *) free_blocks; /* It has room for every block that was cut. */
		size_t blocks_cut;
		char *uncut, *end;
	} slab_classes[FEMUR_SLAB_LARGEST_LOG - FEMUR_SLAB_SMALLEST_LOG + 1];

	struct femur_allocation foreign; /* See foreign.h. */
};

#endif
