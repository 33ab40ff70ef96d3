/* A set of the bytes of one page. */
#ifndef SOFTGPU_STRICT_BYTE_SET_H
#define SOFTGPU_STRICT_BYTE_SET_H

#include "softgpu/driver/vm.h"

struct byte_set {
	u64 words[PAGE_SIZE / 64];
};

/* Returns the bits of words[word] that stand for the offsets from `start` up to `end`. */
INLINE u64 byte_set_mask(u32 word, u32 start, u32 end)
{
	u32 low = MAX(start, word * 64), high = MIN(end, word * 64 + 64);

	return low < high ? UINT64_MAX >> (low - high) % 64 << low % 64 : 0;
}

INLINE bool byte_set_has(const struct byte_set *set, u32 offset)
{
	return flag(set->words[offset / 64], offset % 64);
}

INLINE void byte_set_add(struct byte_set *set, u32 start, u32 end)
{
	for (u32 word = start / 64; word * 64 < end; word++)
		set->words[word] |= byte_set_mask(word, start, end);
}

/* Returns the lowest offset in the set from `start` up to `end`, or -1 if there is none. */
INLINE int byte_set_find(const struct byte_set *set, u32 start, u32 end)
{
	for (u32 word = start / 64; word * 64 < end; word++) {
		u64 found = set->words[word] & byte_set_mask(word, start, end);

		if (found)
			return (int)word * 64 + __builtin_ctzll(found);
	}
	return -1;
}

#endif
