#include "dot_half.h"

enum {
	EXPONENT_BITS = 0x7f800000,
	ONE_BINADE = 1 << 23,
	/* No step of a sum that is not 0 has so small a unit. */
	LEAST_UNIT = 2 * ONE_BINADE
};

INLINE bool unpack(const struct wave *wave, struct half_factors *to, const u32 *from, u32 shift)
{
	/* gfx90a flushes denormal factors. */
	const u32 kept = wave->family == FAMILY_CDNA2 ? HALF_INFINITY : HALF_SIGN - 1;
	u32 infinite = 0;

	FOR_HALVES (wave->width) {
#pragma omp simd reduction(| : infinite)
		for (int lane = half_; lane < half_ + 32; lane++) {
			const u32 half = from[lane] >> shift, nonzero = -(u32)((half & kept) != 0);
			const u32 value = bits_of_f32(from_half(half)) & (nonzero | 1u << 31);

			to->values[lane] = as_f32(value);
			to->binades[lane] =
				as_f32(MAX(value & EXPONENT_BITS, bits_of_f32(HALF_MIN)) & nonzero);
			infinite |= (half & HALF_INFINITY) == HALF_INFINITY;
		}
	}
	return !infinite;
}
CLONE_ALL(bool, return, unpack,
	  (const struct wave *wave, struct half_factors *to, const u32 *from, u32 shift),
	  (wave, to, from, shift))

bool half_unpack(const struct wave *wave, struct half_factors *to, const u32 *from, u32 shift)
{
	return BEST(unpack)(wave, to, from, shift);
}

/* The factors of one step of one strip. A factor's binade lies LANES floats after it. */
struct step {
	f32 a[4], a_binades[4];
	const f32 *b[4];
};

INLINE f32 term(const struct step *step, int k, int j)
{
	return step->a[k] * step->b[k][j];
}

/* Powers of two are handled as their bits. This is the unit 24 bits below a pair's larger binade.
 */
INLINE i32 unit_of_pair(const struct step *step, int k, int j)
{
	const i32 first = bits_of_f32(step->a_binades[k] * (step->b[k] + LANES)[j]);
	const i32 second = bits_of_f32(step->a_binades[k + 1] * (step->b[k + 1] + LANES)[j]);

	return MAX(MAX(first, second) - 24 * ONE_BINADE, LEAST_UNIT);
}

INLINE i32 unit_with_sum(i32 unit, f32 sum)
{
	return MAX(unit, (i32)(bits_of_f32(sum) & EXPONENT_BITS) - 26 * ONE_BINADE);
}

INLINE f32 inverse(i32 unit)
{
	return as_f32(254 * ONE_BINADE - unit);
}

INLINE void step_as_cdna2(f32 *sums, const struct step *step)
{
	FOR_COLUMNS (j)
		sums[j] = sums[j] + 0 +
			  ((term(step, 0, j) + term(step, 1, j)) +
			   (term(step, 2, j) + term(step, 3, j)));
}

INLINE void step_as_rdna3(f32 *sums, const struct step *step)
{
	FOR_COLUMNS (j) {
		const u32 sign = bits_of_f32(sums[j]) & 1u << 31;
		const i32 unit = unit_with_sum(unit_of_pair(step, 0, j), sums[j]);
		const f32 scale = as_f32(bits_of_f32(inverse(unit)) | sign);
		const f32 first = term(step, 0, j) * scale, second = term(step, 1, j) * scale;
		const i32 units = (i32)(sums[j] * scale) + (i32)first + (i32)second +
				  ((i32)bits_of_f32(first) >> 31) +
				  ((i32)bits_of_f32(second) >> 31);

		sums[j] = (f32)(unit == LEAST_UNIT ? 0 : units) * as_f32(unit | sign) + 0;
	}
}

/* Floors a pair of products to its own unit, and their sum to a coarser one. */
INLINE i32 floor_pair(const struct step *step, int k, int j, i32 own, i32 unit)
{
	const i32 units = (i32)floorf(term(step, k, j) * inverse(own)) +
			  (i32)floorf(term(step, k + 1, j) * inverse(own));

	return units >> MIN((unit - own) >> 23, 31);
}

INLINE void step_as_rdna4(f32 *sums, const struct step *step)
{
	FOR_COLUMNS (j) {
		const i32 first = unit_of_pair(step, 0, j), second = unit_of_pair(step, 2, j);
		const i32 unit = unit_with_sum(MAX(first, second), sums[j]);
		const f32 own = sums[j] * inverse(unit);
		const i32 units = floor_pair(step, 0, j, first, unit) +
				  floor_pair(step, 2, j, second, unit) +
				  (i32)floorf(pick_f32(fabsf(own) < 1, 0, own));

		sums[j] = (f32)units * as_f32(unit);
	}
}

/* The strips are the inner loop, since each step of one strip must wait for its last. */
INLINE void add_all(f32 (*sums)[LANES], u32 results, u32 width, const struct strip *strips,
		    const struct half_terms *terms, enum softgpu_family family)
{
	const u32 length = family == FAMILY_RDNA3 ? 2 : 4;

	for (u32 k = 0; k < terms->count; k += length) {
		const struct strip *strip = strips;

		for (u32 result = 0; result < results; result++) {
#pragma GCC unroll 1
			for (f32 *to = sums[result]; to < sums[result] + width;
			     to += COLUMNS, strip++) {
				struct step step;

				for (u32 i = 0; i < length; i++) {
					step.a[i] = terms->a[k + i][strip->a];
					step.a_binades[i] = terms->a[k + i][strip->a + LANES];
					step.b[i] = terms->b[k + i] + strip->b;
				}
				if (family == FAMILY_CDNA2)
					step_as_cdna2(to, &step);
				else if (family == FAMILY_RDNA3)
					step_as_rdna3(to, &step);
				else
					step_as_rdna4(to, &step);
			}
		}
	}
}

INLINE bool accumulate(const struct wave *wave, f32 (*sums)[LANES], u32 results,
		       const struct strip *strips, const struct half_terms *terms)
{
	const u32 lowest = bits_of_f32(0x1p-64f), highest = bits_of_f32(0x1p64f),
		  width = wave->width;
	u32 extreme = 0;

	for (u32 result = 0; result < results; result++) {
#pragma omp simd reduction(| : extreme)
		for (u32 lane = 0; lane < width; lane++) {
			const u32 size = bits_of_f32(fabsf(sums[result][lane]));

			extreme |= (size != 0) & (size - lowest > highest - lowest);
		}
	}
	if (extreme)
		return false;
	if (wave->family == FAMILY_CDNA2)
		add_all(sums, results, width, strips, terms, FAMILY_CDNA2);
	else if (wave->family == FAMILY_RDNA4)
		add_all(sums, results, width, strips, terms, FAMILY_RDNA4);
	else
		add_all(sums, results, width, strips, terms, FAMILY_RDNA3);
	return true;
}
CLONE_ALL(bool, return, accumulate,
	  (const struct wave *wave, f32 (*sums)[LANES], u32 results, const struct strip *strips,
	   const struct half_terms *terms),
	  (wave, sums, results, strips, terms))

bool half_accumulate(const struct wave *wave, f32 (*sums)[LANES], u32 results,
		     const struct strip *strips, const struct half_terms *terms)
{
	return BEST(accumulate)(wave, sums, results, strips, terms);
}
