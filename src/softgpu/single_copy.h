/*
 * Single-copy atomic accesses. A GPU performs an aligned access of up to 16 bytes as one, and
 * programs rely on that: rocPRIM's scans pass a flag and a 64-bit value in a single store. So the
 * host must perform such an access with one instruction too. Intel and AMD guarantee that an
 * aligned 16-byte move is atomic on every processor that has AVX.
 */
#ifndef SOFTGPU_SINGLE_COPY_H
#define SOFTGPU_SINGLE_COPY_H

#include <string.h>

#include "types.h"

typedef u32 u32x4 __attribute__((vector_size(16), aligned(1), may_alias));
typedef u64 unaligned_u64 __attribute__((aligned(1), may_alias));
typedef u32 unaligned_u32 __attribute__((aligned(1), may_alias));
typedef u16 unaligned_u16 __attribute__((aligned(1), may_alias));

/* The compiler may neither split nor repeat an access to this. */
#define ONCE(type, pointer) (*(volatile type *)(pointer))

/*
 * The host has no 12-byte access, so this reads 16 and drops the last four. They lie in the same
 * page, but perhaps not in the same allocation, which AddressSanitizer would object to.
 */
__attribute__((no_sanitize("address", "thread"))) static inline u32x4
load_aligned_16(const void *from)
{
	return ONCE(const u32x4, from);
}

/* Stores 12 bytes at a multiple of 16, and leaves the four after them as they are. */
INLINE void store_aligned_12(void *to, const void *from)
{
#ifdef __x86_64__
	const u32x4 old = load_aligned_16(to);
	u64 low = join(old[0], old[1]), high = join(old[2], old[3]);
	const unaligned_u32 *words = from;
	bool done;

	do /* NOLINT(bugprone-infinite-loop) */
		__asm__ volatile("lock cmpxchg16b %1"
				 : "=@ccz"(done), "+m"(*(u32x4 *)to), "+a"(low), "+d"(high)
				 : "b"(join(words[0], words[1])), "c"(join(words[2], high >> 32)));
	while (!done);
#else
	memcpy(to, from, 12);
#endif
}

/* Copies up to 16 bytes out of memory that other threads may be writing. */
INLINE void single_copy_load(void *to, const void *shared, u32 bytes)
{
	if (bytes == 16 || (bytes == 12 && (u64)shared % 16 == 0)) {
		const u32x4 value =
			bytes == 16 ? ONCE(const u32x4, shared) : load_aligned_16(shared);

		memcpy(to, &value, bytes);
	} else if (bytes == 8) {
		*(unaligned_u64 *)to = ONCE(const unaligned_u64, shared);
	} else if (bytes == 4) {
		*(unaligned_u32 *)to = ONCE(const unaligned_u32, shared);
	} else if (bytes == 2) {
		*(unaligned_u16 *)to = ONCE(const unaligned_u16, shared);
	} else {
		memcpy(to, shared, bytes);
	}
}

/* Copies up to 16 bytes into memory that other threads may be reading. */
INLINE void single_copy_store(void *shared, const void *from, u32 bytes)
{
	if (bytes == 16)
		ONCE(u32x4, shared) = *(const u32x4 *)from;
	else if (bytes == 12 && (u64)shared % 16 == 0)
		store_aligned_12(shared, from);
	else if (bytes == 8)
		ONCE(unaligned_u64, shared) = *(const unaligned_u64 *)from;
	else if (bytes == 4)
		ONCE(unaligned_u32, shared) = *(const unaligned_u32 *)from;
	else if (bytes == 2)
		ONCE(unaligned_u16, shared) = *(const unaligned_u16 *)from;
	else
		memcpy(shared, from, bytes);
}

/* Copies any number of bytes out of shared memory, 16 at a time. */
INLINE void single_copy_load_all(void *to, const void *shared, u64 bytes)
{
	for (u64 done = 0; done < bytes; done += 16)
		single_copy_load((u8 *)to + done, (const u8 *)shared + done, MIN(bytes - done, 16));
}

#endif
