/* Moving data between memory and the registers of a whole wave. */
#ifndef SOFTGPU_WAVE_MOVE_H
#define SOFTGPU_WAVE_MOVE_H

#include "octet.h"
#include "softgpu/single_copy.h"

/* Each lane's host address is the base plus its offset, from whichever array is not NULL. */
struct places {
	u64 base;
	const u32 *narrow;
	const u64 *wide;
};

INLINE u8 *place_of(struct places places, size_t lane)
{
	return (u8 *)(places.base + (places.narrow ? places.narrow[lane] : places.wide[lane]));
}

/* Moves one lane's dwords between memory and consecutive registers, in a single access. */
INLINE void move_lane(void *memory, u32 *reg, u32 dwords, bool loads)
{
	u32 words[4];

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
INLINE void transpose_octet(void *memory, u32 *reg, u32 dwords, bool loads)
{
#ifdef __x86_64__
	if (dwords == 2 && IN_FAST_CLONE)
		return loads ? octet_load_pairs_avx2(reg, memory)
			     : octet_store_pairs_avx2(memory, reg);
	if (dwords == 4 && IN_FAST_CLONE)
		return loads ? octet_load_quads_avx2(reg, memory)
			     : octet_store_quads_avx2(memory, reg);
#endif
	if (dwords == 1) {
		if (loads)
			OCTET_AT(reg) = OCTET_IN(memory);
		else
			OCTET_IN(memory) = OCTET_AT(reg);
		return;
	}
#pragma GCC unroll 1
	for (u32 lane = 0; lane < OCTET; lane++)
		move_lane((unaligned_u32 *)memory + lane * dwords, reg + lane, dwords, loads);
}

/* Like transpose_8_lanes, for all lanes. */
INLINE void transpose(unaligned_u32 *memory, u32 *reg, u32 dwords, bool loads, u32 width)
{
	FOR_OCTETS (lane, width)
		transpose_octet(memory + lane * dwords, reg + lane, dwords, loads);
}

/* Moves data for all lanes, each of which has an address of its own and makes a single access. */
INLINE void move_scattered(struct places places, u32 *reg, u32 dwords, bool loads, u32 width)
{
	const u32 bytes = dwords * sizeof(u32);
	row staged[4];
	u32 *ordered = dwords == 1 ? reg : (u32 *)staged;

	if (dwords == 3) {
		for (size_t lane = 0; lane < width; lane++)
			move_lane(place_of(places, lane), reg + lane, dwords, loads);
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
						 place_of(places, start + i), bytes);
			else
				single_copy_store(place_of(places, start + i),
						  ordered + (start + i) * dwords, bytes);
		}
	}
	if (dwords > 1 && loads)
		transpose(ordered, reg, dwords, true, width);
}

#endif
