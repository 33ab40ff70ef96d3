/*
 * How the hardware adds up the products of narrow floats, in its dot and matrix instructions. The
 * rules were inferred from the outputs of real GPUs: by Xie and others for CDNA ("MMA-Sim", arXiv
 * 2511.10909), and by AMD's rocjitsu for gfx942, gfx1100 and gfx1201. docs/reference/arithmetic.md
 * states them. Everything is computed in f64, in which each product and each aligned sum is exact.
 */
#ifndef SOFTGPU_WAVE_DOT_H
#define SOFTGPU_WAVE_DOT_H

#include "element.h"
#include "fp_small.h"
#include "wave.h"

/* So many results are computed at once. */
enum {
	COLUMNS = 16
};

#define FOR_COLUMNS(j) _Pragma("omp simd") for (int j = 0; j < COLUMNS; j++)

/*
 * The hardware aligns a product by the sum of its factors' exponents. So each factor comes with its
 * binade: two to the power of its exponent, which for a denormal is the format's lowest.
 */
struct factors {
	_Alignas(64) f64 values[LANES];
	f64 binades[LANES];
};

struct products {
	_Alignas(64) f64 values[COLUMNS];
	f64 binades[COLUMNS];
};

/* With these binades, a zero is below every other product, and a NaN is above them all. */
#define ZERO_BINADE 0x1p-480
#define NAN_BINADE 0x1p1000

/* Gives each lane's element of these registers, which begins at that bit. */
void dot_unpack(const struct wave *wave, struct factors *to, const u32 *from, u32 bit,
		enum element element);

/* Adds the products to the sums. A sum of 16 bits is held as the f32 of the same value. */
void dot_accumulate(const struct wave *wave, f32 sums[COLUMNS], const struct products *products,
		    u32 count, enum element factor, enum element sum);

/* These convert between a register's bits and a sum, and leave a signalling NaN as it is. */
INLINE f32 sum_from_bits(u32 bits, enum element element)
{
	return pick_f32(element == ELEMENT_f16, from_half(bits),
			as_f32(element == ELEMENT_bf16 ? bits << 16 : bits));
}

INLINE u32 sum_to_bits(f32 sum, enum element element)
{
	return element == ELEMENT_f16 ? to_half(sum)
				      : bits_of_f32(sum) >> (element == ELEMENT_bf16 ? 16 : 0);
}

/* Returns the function that computes every DOT row in isa/. */
lanes_function *dot_function(void);

#endif
