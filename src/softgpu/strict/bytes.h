/* A set of the bytes of one page. */
#ifndef SOFTGPU_STRICT_BYTES_H
#define SOFTGPU_STRICT_BYTES_H

#include "softgpu/driver/vm.h"

struct bytes {
	u64 words[PAGE_SIZE / 64];
};

/* Those bits of a word that stand for the bytes from `start` up to `end`. */
INLINE u64 bytes_mask(u32 word, u32 start, u32 end)
{
	u32 low = MAX(start, word * 64), high = MIN(end, word * 64 + 64);

	return low < high ? UINT64_MAX >> (low - high) % 64 << low % 64 : 0;
}

INLINE bool bytes_has(const struct bytes *set, u32 offset)
{
	return flag(set->words[offset / 64], offset % 64);
}

INLINE void bytes_add(struct bytes *set, u32 start, u32 end)
{
	for (u32 word = start / 64; word * 64 < end; word++)
		set->words[word] |= bytes_mask(word, start, end);
}

/* The first member from `start` up to `end`, or -1. */
INLINE int bytes_find(const struct bytes *set, u32 start, u32 end)
{
	for (u32 word = start / 64; word * 64 < end; word++) {
		u64 found = set->words[word] & bytes_mask(word, start, end);

		if (found)
			return (int)word * 64 + __builtin_ctzll(found);
	}
	return -1;
}

#endif
