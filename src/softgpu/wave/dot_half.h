/*
 * A fast path for the commonest matrix products, of f16 into f32. It gives the bits that dot.c
 * does. The product of two halves is exact in f32, and the aligned terms of a step fit 32-bit
 * integers, so it needs no f64. That holds while all factors are finite and no sum is near the ends
 * of the range.
 */
#ifndef SOFTGPU_WAVE_DOT_HALF_H
#define SOFTGPU_WAVE_DOT_HALF_H

#include "dot.h"

/* For each lane, a factor and its binade, which is 0 for a zero. */
struct half_factors {
	_Alignas(64) f32 values[LANES];
	f32 binades[LANES];
};

/* For each k, where A and B have the factors of the first row and the first column. */
struct half_terms {
	u32 count;
	const f32 *a[32], *b[32];
};

/* Where 16 neighbouring results find their row of A and their first column of B. */
struct strip {
	u32 a, b;
};

/* Gives each lane's low or high half of a register. Returns whether all are finite. */
bool half_unpack(const struct wave *wave, struct half_factors *to, const u32 *from, u32 shift);

/* Adds to the results of each strip. If it returns false, the sums need dot.c, and are unchanged.
 */
bool half_accumulate(const struct wave *wave, f32 (*sums)[LANES], u32 results,
		     const struct strip *strips, const struct half_terms *terms);

#endif
