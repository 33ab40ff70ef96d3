/* Moving data between memory and the registers of a whole wave. */
#ifndef SOFTGPU_WAVE_MOVE_H
#define SOFTGPU_WAVE_MOVE_H

#include "octet.h"

/* Each lane's memory lies at the base plus its offset, in whichever of the two is not NULL. */
struct places {
	u64 base;
	const u32 *narrow;
	const u64 *wide;
};

INLINE u8 *place_of(struct places places, size_t lane)
{
	return (u8 *)(places.base + (places.narrow ? places.narrow[lane] : places.wide[lane]));
}

typedef u32 unaligned_u32 __attribute__((aligned(1), may_alias));

/* Between registers and the dwords of an octet's lanes in order. */
INLINE void transpose_octet(void *memory, u32 *reg, u32 dwords, bool loads)
{
	unaligned_u32 *words = memory;

#ifdef __x86_64__
	if (dwords == 2 && IN_FAST_CLONE)
		return loads ? octet_load_pairs_avx2(reg, memory)
			     : octet_store_pairs_avx2(memory, reg);
#endif
	if (dwords == 1) {
		if (loads)
			OCTET_AT(reg) = OCTET_IN(memory);
		else
			OCTET_IN(memory) = OCTET_AT(reg);
		return;
	}
#pragma omp simd
	for (int lane = 0; lane < OCTET; lane++) {
#pragma GCC unroll 4
		for (int i = 0; i < (int)dwords; i++) {
			if (loads)
				reg[i * LANES + lane] = words[lane * (int)dwords + i];
			else
				words[lane * (int)dwords + i] = reg[i * LANES + lane];
		}
	}
}

/* The same for all lanes. */
INLINE void transpose(unaligned_u32 *memory, u32 *reg, u32 dwords, bool loads, u32 width)
{
	FOR_OCTETS (lane, width)
		transpose_octet(memory + lane * dwords, reg + lane, dwords, loads);
}

/* A lane's dwords move as one, because that is how compilers do 64-bit atomic loads and stores. */
INLINE void move_scattered(struct places places, u32 *reg, u32 dwords, bool loads, u32 width)
{
	const u32 bytes = dwords * sizeof(u32);
	row staged[4];
	u32 *ordered = dwords == 1 ? reg : (u32 *)staged;

	if (dwords > 1 && !loads)
		transpose(ordered, reg, dwords, false, width);
#pragma GCC unroll 1
	for (size_t start = 0; start < MAX(width, 32); start += 8) {
#pragma GCC unroll 8
		for (size_t i = 0; i < 8; i++) {
			if (loads)
				memcpy(ordered + (start + i) * dwords, place_of(places, start + i),
				       bytes);
			else
				memcpy(place_of(places, start + i), ordered + (start + i) * dwords,
				       bytes);
		}
	}
	if (dwords > 1 && loads)
		transpose(ordered, reg, dwords, true, width);
}

#endif
