#include "dot.h"

/* RDNA gives a NaN of its own if a factor is one. These are it, and its 16-bit forms widened. */
#define FACTOR_NAN 0xffc00a3du
#define FACTOR_NAN_F16 0xffc7a000u
#define FACTOR_NAN_BF16 0xfffd0000u
#define INVALID_NAN 0xffc00000u

/* The power of two of a value's top bit, within bounds that keep zeros and infinities harmless. */
INLINE f64 binade_of(f64 value, f64 lowest)
{
	const f64 binade = as_f64(bits_of_f64(value) & 0x7ffull << 52);

	return MIN(MAX(binade, lowest), 0x1p300);
}

/* Divides by a power of two. */
INLINE f64 in_units(f64 value, f64 unit)
{
	return value * as_f64((0x7feull << 52) - bits_of_f64(unit));
}

INLINE f64 floor_to(f64 value, f64 unit)
{
	return floor(in_units(value, unit)) * unit;
}

/* gfx90a rounds each product to f32, adds them in pairs, and flushes after every operation. */
INLINE void add_as_cdna2(f32 *sums, const struct products *products, u32 count, u32 step)
{
	FOR_COLUMNS (j)
		sums[j] = flush_f32(sums[j]) + 0;
	for (const struct products *p = products; p < products + count; p += step) {
		f32 pairs[2][COLUMNS];

		for (u32 i = 0; i < step / 2; i++) {
			FOR_COLUMNS (j)
				pairs[i][j] = flush_f32(flush_f32(p[2 * i].values[j] + 0) +
							flush_f32(p[2 * i + 1].values[j] + 0));
		}
		if (step == 4) {
			FOR_COLUMNS (j)
				pairs[0][j] = flush_f32(pairs[0][j] + pairs[1][j]);
		}
		FOR_COLUMNS (j)
			sums[j] = flush_f32(sums[j] + pairs[0][j]);
	}
}

/* Cuts some products at 24 bits below the largest binade among them, and adds them up. */
INLINE void align_and_add(struct products *restrict sum, const struct products *restrict products,
			  u32 count, u32 stride, bool floors)
{
	FOR_COLUMNS (j) {
		sum->values[j] = 0;
		sum->binades[j] = products->binades[j];
	}
#pragma GCC unroll 1
	for (const struct products *p = products + stride; p < products + count; p += stride) {
		FOR_COLUMNS (j)
			sum->binades[j] = MAX(sum->binades[j], p->binades[j]);
	}
#pragma GCC unroll 1
	for (const struct products *p = products; p < products + count; p += stride) {
		FOR_COLUMNS (j) {
			const f64 units = in_units(p->values[j], sum->binades[j] * 0x1p-24);

			sum->values[j] += floors ? floor(units) : trunc(units);
		}
	}
	FOR_COLUMNS (j)
		sum->values[j] *= sum->binades[j] * 0x1p-24;
}

/* Few products come near 2^128, from which gfx942 takes them for infinite. */
static __attribute__((cold, noinline)) void
add_overflows(struct products *sum, const struct products *products, u32 count)
{
	for (const struct products *p = products; p < products + count; p++) {
		for (int j = 0; j < COLUMNS; j++)
			sum->values[j] +=
				fabs(p->values[j]) >= 0x1p128 ? p->values[j] * INFINITY : 0;
	}
}

/* gfx942 adds 8-bit floats at even and at odd places apart, and drops a sum that is far below. */
INLINE void step_as_cdna3(f32 *sums, const struct products *products, u32 count, bool of_bytes)
{
	const f64 too_far = of_bytes ? 0x1p-25 : 0;
	struct products dot, odd;
	u64 large = 0;

	align_and_add(&dot, products, count, 1 + of_bytes, false);
	if (of_bytes) {
		align_and_add(&odd, products + 1, count - 1, 2, false);
		FOR_COLUMNS (j) {
			const f64 top = MAX(dot.binades[j], odd.binades[j]);

			dot.values[j] = floor_to(dot.values[j], top * 0x1p-24) +
					floor_to(odd.values[j], top * 0x1p-24);
			dot.binades[j] = top;
		}
	}
#pragma omp simd reduction(| : large)
	for (int j = 0; j < COLUMNS; j++)
		large |= bits_of_f64(0x1p126) - bits_of_f64(dot.binades[j]);
	if (large >> 63)
		add_overflows(&dot, products, count);
	FOR_COLUMNS (j) {
		const f64 own = binade_of(sums[j], 0x1p-126), top = MAX(dot.binades[j], own);
		const f64 total = floor_to(dot.values[j], top * 0x1p-32) +
				  floor_to(own < top * too_far ? 0 : sums[j], top * 0x1p-24);
		const f32 result = floor_to(total, binade_of(total, 0x1p-126) * 0x1p-31) + 0;

		sums[j] = pick_f32(result != result, as_f32(INVALID_NAN), result);
	}
}

/* What RDNA's steps have in common, which depends on the formats and the wave's mode. */
struct rdna_rules {
	enum element sum;
	u32 factor_nan, invalid_nan;
	/* The lowest binade to which the sum is aligned, and the largest f16 result. */
	f64 lowest, overflow;
};

/* The exact result of a step, and what decides which NaN it is. */
struct rdna_step {
	f64 total[COLUMNS];
	/* The sum of the products, which only matters if it is NaN, and their largest binade. */
	struct products dot;
};

/* An f16 result is rounded once. A bf16 result is the f32, cut short. Zero is positive. */
INLINE void finish_rdna_step(f32 *sums, struct rdna_step *step, const struct rdna_rules *rules)
{
	const u32 kept = rules->sum == ELEMENT_bf16 ? 0xffff0000 : UINT32_MAX;
	const f32 factor_nan = as_f32(rules->factor_nan), invalid_nan = as_f32(rules->invalid_nan);
	const f64 overflow = rules->overflow;

	if (rules->sum == ELEMENT_f16) {
		FOR_COLUMNS (j) {
			const f64 total = step->total[j],
				  unit = binade_of(total, HALF_MIN) * 0x1p-10;
			const f64 rounded = nearbyint(in_units(total, unit)) * unit;

			step->total[j] = ((fabs(rounded) > 65504) & (fabs(rounded) < INFINITY))
						 ? copysign(overflow, total)
						 : rounded;
		}
	}
	FOR_COLUMNS (j) {
		f32 result = (f32)step->total[j] + 0;

		result = as_f32(bits_of_f32(result) & kept);
		result = pick_f32(result != result, invalid_nan, result);
		result = pick_f32(sums[j] != sums[j], quiet_f32(sums[j]), result);
		result = pick_f32(isnan((f32)step->dot.values[j]), invalid_nan, result);
		sums[j] = pick_f32((f32)(step->dot.binades[j] * 0x1p-300) == INFINITY, factor_nan,
				   result);
	}
}

/*
 * gfx1100 cuts magnitudes, and a product whose sign is not the sum's enters as its one's
 * complement. The sum and the result are flushed.
 */
INLINE void step_as_rdna3(f32 *sums, const struct products *p, const struct rdna_rules *rules)
{
	const f64 lowest = rules->sum == ELEMENT_f16 ? HALF_MIN : ZERO_BINADE;
	struct rdna_step step;

	FOR_COLUMNS (j) {
		const f64 c = flush_f32(sums[j]), sign = copysign(1, c);
		const f64 top = MAX(p[0].binades[j], p[1].binades[j]), own = binade_of(c, lowest);
		const f64 unit = MAX(top * 0x1p-24, own * 0x1p-26);
		const f64 first = in_units(p[0].values[j] * sign, unit),
			  second = in_units(p[1].values[j] * sign, unit);
		const f64 units = trunc(in_units(fabs(c), unit)) + trunc(first) + trunc(second) +
				  (copysign(0.5, first) + copysign(0.5, second) - 1);
		const f64 total = units * unit * sign;

		step.total[j] = fabs(total) < 0x1.ffffffp-127 ? 0 : total;
		step.dot.values[j] = p[0].values[j] + p[1].values[j];
		step.dot.binades[j] = top;
	}
	finish_rdna_step(sums, &step, rules);
}

/* gfx1201 adds up one or two groups of products, and floors those and the sum to a common unit. */
INLINE void step_as_rdna4(f32 *sums, const struct products *products, u32 count, u32 group,
			  const struct rdna_rules *rules)
{
	const f64 lowest = rules->lowest;
	struct products first, second;
	struct rdna_step step;

	align_and_add(&first, products, group, 1, true);
	if (count > group) {
		align_and_add(&second, products + group, group, 1, true);
	} else {
		FOR_COLUMNS (j) {
			second.values[j] = 0;
			second.binades[j] = first.binades[j];
		}
	}
	FOR_COLUMNS (j) {
		const f64 c = sums[j], top = MAX(first.binades[j], second.binades[j]),
			  own = binade_of(c, lowest);
		const f64 unit = MAX(top * 0x1p-24, own * 0x1p-26);
		/* A negative sum below the unit adds nothing, except at the bottom of the range. */
		const f64 least = unit > lowest ? unit : 0;

		step.total[j] = floor_to(first.values[j], unit) + floor_to(second.values[j], unit) +
				floor_to(fabs(c) < least ? 0 : c, unit);
		step.dot.values[j] = first.values[j] + second.values[j];
		step.dot.binades[j] = top;
	}
	finish_rdna_step(sums, &step, rules);
}

INLINE void add_as_rdna(const struct wave *wave, f32 *sums, const struct products *products,
			u32 count, bool of_bytes, enum element sum)
{
	const u32 group = of_bytes ? 4 : 2, step = MIN(count, 2 * group);
	const struct rdna_rules rules = {
		.sum = sum,
		.factor_nan = sum == ELEMENT_f16    ? FACTOR_NAN_F16
			      : sum == ELEMENT_bf16 ? FACTOR_NAN_BF16
						    : FACTOR_NAN,
		.invalid_nan = of_bytes ? FACTOR_NAN : INVALID_NAN,
		.lowest = sum == ELEMENT_f16 ? HALF_MIN : FLT_MIN,
		.overflow = flag(wave->mode, MODE_F16_OVERFLOW) ? 65504 : INFINITY,
	};

	if (wave->family == FAMILY_RDNA4) {
#pragma GCC unroll 1
		for (u32 k = 0; k < count; k += step)
			step_as_rdna4(sums, products + k, step, group, &rules);
		return;
	}
#pragma GCC unroll 1
	for (u32 k = 0; k < count; k += 2)
		step_as_rdna3(sums, products + k, &rules);
}

INLINE void accumulate(const struct wave *wave, f32 *sums, const struct products *products,
		       u32 count, enum element factor, enum element sum)
{
	const bool of_bytes = element_format(factor).bits <= 8;
	const u32 step = MIN(count, of_bytes ? 16u : factor == ELEMENT_xf32 ? 4u : 8u);

	if (is_rdna(wave->family))
		return add_as_rdna(wave, sums, products, count, of_bytes, sum);
	if (wave->family == FAMILY_CDNA2)
		return add_as_cdna2(sums, products, count,
				    factor == ELEMENT_bf16_in_pairs ? 2 : MIN(count, 4));
#pragma GCC unroll 1
	for (u32 k = 0; k < count; k += step)
		step_as_cdna3(sums, products + k, step, of_bytes);
}
CLONE_FOR_SIMD(accumulate,
	       (const struct wave *wave, f32 *sums, const struct products *products, u32 count,
		enum element factor, enum element sum),
	       (wave, sums, products, count, factor, sum))

void dot_accumulate(const struct wave *wave, f32 sums[COLUMNS], const struct products *products,
		    u32 count, enum element factor, enum element sum)
{
	BEST(accumulate)(wave, sums, products, count, factor, sum);
}

#define WIDEN(value) \
	FOR_WAVE_LANES (lane, width) { \
		const u32 x = funnel(next[lane], from[lane], shift); \
\
		wide[lane] = value; \
	}

INLINE void unpack(const struct wave *wave, struct factors *to, const u32 *from, u32 bit,
		   enum element element)
{
	const struct element_format format = element_format(element);
	const u32 width = wave->width, shift = bit % 32,
		  kept = element == ELEMENT_xf32 ? ~0x1fffu : 0xffff0000;
	const f64 lowest = power_of_two_f64(1 - format.bias);
	/* gfx90a flushes all denormal factors, and RDNA 3 those of bf16. */
	const bool flushes =
		wave->family == FAMILY_CDNA2 ||
		(element == ELEMENT_bf16 && is_rdna(wave->family) && wave->family != FAMILY_RDNA4);
	const f64 least = flushes ? lowest : 0;
	_Alignas(64) f32 wide[LANES];
	const u32 *next;

	from += bit / 32 * LANES;
	/* Only an element of 6 bits can reach into the next register. */
	next = shift + format.bits > 32 ? from + LANES : from;
	if (element == ELEMENT_f16) {
		WIDEN(from_half(x))
	} else if (format.bits >= 16) {
		WIDEN(as_f32(x << (32 - format.bits) & kept))
	} else {
		WIDEN(from_minifloat(x, format))
	}
	FOR_WAVE_LANES (lane, width) {
		const f64 exact = wide[lane],
			  value = fabs(exact) < least ? copysign(0, exact) : exact;
		const f64 binade = MIN(binade_of(value, lowest), 0x1p128);

		to->values[lane] = value;
		to->binades[lane] = pick_f64(value != value, NAN_BINADE,
					     pick_f64(value == 0, ZERO_BINADE, binade));
	}
}
CLONE_FOR_SIMD(unpack,
	       (const struct wave *wave, struct factors *to, const u32 *from, u32 bit,
		enum element element),
	       (wave, to, from, bit, element))

void dot_unpack(const struct wave *wave, struct factors *to, const u32 *from, u32 bit,
		enum element element)
{
	BEST(unpack)(wave, to, from, bit, element);
}

static const struct dot_elements {
	u8 a, b, sum;
} dots[] = {
#define DOT(name, traits, d, ab, a, b) [OP_##name] = { ELEMENT_##a, ELEMENT_##b, ELEMENT_##d },
#include "isa_rows.h"
};

INLINE u64 compute(u32 *dst, const u32 *a, const u32 *b, const u32 *c, const struct wave *wave,
		   const struct inst *inst)
{
	const struct dot_elements dot = dots[inst->id];
	const u32 bits = element_format(dot.a).bits, count = 32 / bits;
	struct factors left[4], right[4];
	struct products products[4];
	_Alignas(64) f32 sums[LANES];

	for (u32 k = 0; k < count; k++) {
		SIBLING(unpack)(wave, &left[k], a, k * bits, dot.a);
		SIBLING(unpack)(wave, &right[k], b, k * bits, dot.b);
	}
	FOR_WAVE_LANES (lane, wave->width)
		sums[lane] = sum_from_bits(c[lane], dot.sum);
	for (u32 first = 0; first < wave->width; first += COLUMNS) {
		for (u32 k = 0; k < count; k++) {
			FOR_COLUMNS (j) {
				products[k].values[j] =
					(left[k].values + first)[j] * (right[k].values + first)[j];
				products[k].binades[j] = (left[k].binades + first)[j] *
							 (right[k].binades + first)[j];
			}
		}
		SIBLING(accumulate)(wave, sums + first, products, count, dot.a, dot.sum);
	}
	FOR_WAVE_LANES (lane, wave->width)
		dst[lane] = sum_to_bits(sums[lane], dot.sum);
	return 0;
}
CLONE_ALL(u64, return, compute,
	  (u32 * dst, const u32 *a, const u32 *b, const u32 *c, const struct wave *wave,
	   const struct inst *inst),
	  (dst, a, b, c, wave, inst))

lanes_function *dot_function(void)
{
	return BEST(compute);
}
