/* Moving data between memory and the registers of a whole wave. */
#ifndef SOFTGPU_WAVE_MOVE_H
#define SOFTGPU_WAVE_MOVE_H

#include "softgpu/single_copy.h"
#include "x8.h"

/* Each lane's host address is the base plus its offset, from whichever array is not NULL. */
struct lane_addresses {
	u64 base;
	const u32 *narrow;
	const u64 *wide;
};

INLINE u8 *lane_pointer(struct lane_addresses addresses, size_t lane)
{
	return (u8 *)(addresses.base +
		      (addresses.narrow ? addresses.narrow[lane] : addresses.wide[lane]));
}

/* Moves one lane's dwords between memory and consecutive registers, in a single access. */
INLINE void move_lane(void *memory, u32 *reg, u32 dwords, bool loads)
{
	u32 words[4] = { 0 };

	if (loads)
		single_copy_load(words, memory, dwords * sizeof(u32));
#pragma GCC unroll 4
	for (u32 i = 0; i < dwords; i++) {
		if (loads)
			reg[i * LANES] = words[i];
		else
			words[i] = reg[i * LANES];
	}
	if (!loads)
		single_copy_store(memory, words, dwords * sizeof(u32));
}

/*
 * Moves data between registers and memory in which the dwords of eight lanes follow each other. No
 * lane's dwords are split between two accesses.
 */
INLINE void transpose_8_lanes(void *memory, u32 *reg, u32 dwords, bool loads)
{
#ifdef __x86_64__
	if (dwords == 2 && IN_FAST_CLONE)
		return loads ? x8_load_pairs_avx2(reg, memory) : x8_store_pairs_avx2(memory, reg);
	if (dwords == 4 && IN_FAST_CLONE)
		return loads ? x8_load_quads_avx2(reg, memory) : x8_store_quads_avx2(memory, reg);
#endif
	if (dwords == 1) {
		if (loads)
			X8_AT(reg) = X8_IN(memory);
		else
			X8_IN(memory) = X8_AT(reg);
		return;
	}
#pragma GCC unroll 1
	for (u32 lane = 0; lane < HOST_LANES; lane++)
		move_lane((unaligned_u32 *)memory + lane * dwords, reg + lane, dwords, loads);
}

/* Like transpose_8_lanes, for all lanes. */
INLINE void transpose(unaligned_u32 *memory, u32 *reg, u32 dwords, bool loads, u32 width)
{
	FOR_EACH_8_LANES (lane, width)
		transpose_8_lanes(memory + lane * dwords, reg + lane, dwords, loads);
}

/* Moves data for all lanes, each of which has an address of its own and makes a single access. */
INLINE void move_scattered(struct lane_addresses addresses, u32 *reg, u32 dwords, bool loads,
			   u32 width)
{
	const u32 bytes = dwords * sizeof(u32);
	vreg staged[4];
	u32 *ordered = dwords == 1 ? reg : (u32 *)staged;

	if (dwords == 3) {
		for (size_t lane = 0; lane < width; lane++)
			move_lane(lane_pointer(addresses, lane), reg + lane, dwords, loads);
		return;
	}
	if (dwords > 1 && !loads)
		transpose(ordered, reg, dwords, false, width);
#pragma GCC unroll 1
	for (size_t start = 0; start < MAX(width, 32); start += 8) {
#pragma GCC unroll 8
		for (size_t i = 0; i < 8; i++) {
			if (loads)
				single_copy_load(ordered + (start + i) * dwords,
						 lane_pointer(addresses, start + i), bytes);
			else
				single_copy_store(lane_pointer(addresses, start + i),
						  ordered + (start + i) * dwords, bytes);
		}
	}
	if (dwords > 1 && loads)
		transpose(ordered, reg, dwords, true, width);
}

#endif
