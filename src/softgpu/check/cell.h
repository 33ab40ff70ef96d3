/*
 * Each dword of global memory has two cells, for a write and for a read. From the top bit down, a
 * cell holds the id of the work, a bit for each byte that was accessed, the class of the access,
 * and the number of its record. A record says which wave made the access, and when.
 */
#ifndef SOFTGPU_CHECK_CELL_H
#define SOFTGPU_CHECK_CELL_H

#include "softgpu/types.h"

enum {
	RECORD_BITS = 29,
	ALL_BYTES = 15
};

enum access_class {
	CLASS_PLAIN,
	/* Several waves have stored the same value, so it does not matter which came first. */
	CLASS_SAME_VALUE,
	/* An atomic addition whose result is not used. */
	CLASS_SUM,
	CLASS_ATOMIC,
	/* An atomic or volatile load or store, or an atomic that only polls. */
	CLASS_FLAG
};

INLINE u32 cell_work(u64 cell)
{
	return cell >> 36;
}

INLINE u32 cell_bytes(u64 cell)
{
	return field(cell >> 32, 3, 0);
}

INLINE enum access_class cell_class(u64 cell)
{
	return field(cell, 31, RECORD_BITS);
}

#endif
