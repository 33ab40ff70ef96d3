/*
 * The small floats, and the sums of their products, written from the rules in
 * docs/reference/arithmetic.md. Every step is exact in long double.
 */
#pragma once

#include "compare.h"

#include <algorithm>

using exact = long double;

enum element {
	F64,
	F32,
	XF32,
	F16,
	BF16,
	FP8,
	BF8,
	FP8_FNUZ,
	BF8_FNUZ,
	FP6,
	BF6,
	FP4,
	I32,
	I8,
	U8,
	I4
};

struct format {
	u32 bits;
	int mantissa, bias;
};

constexpr format format_of(element type)
{
	constexpr format all[] = {
		{ 64, 52, 1023 }, { 32, 23, 127 }, { 32, 23, 127 }, { 16, 10, 15 },
		{ 16, 7, 127 },	  { 8, 3, 7 },	   { 8, 2, 15 },    { 8, 3, 8 },
		{ 8, 2, 16 },	  { 6, 3, 1 },	   { 6, 2, 3 },	    { 4, 1, 1 },
		{ 32 },		  { 8 },	   { 8 },	    { 4 }
	};

	return all[type];
}

constexpr u32 width_of(element type)
{
	return format_of(type).bits;
}

inline exact value_of(element type, u64 bits)
{
	const format f = format_of(type);
	const u64 sign = 1ull << (f.bits - 1),
		  size = bits & (sign - 1) & (type == XF32 ? ~0x1fffull : ~0ull),
		  unit = 1ull << f.mantissa;
	const bool ieee = type <= BF16 || type == BF8, fnuz = type == FP8_FNUZ || type == BF8_FNUZ;
	const int exponent = size / unit;
	exact value = ldexpl(size % unit + (exponent ? unit : 0),
			     std::max(exponent, 1) - f.bias - f.mantissa);

	if (type >= I32)
		return (exact)size + (bits & sign ? (type == U8 ? 1 : -1) * (exact)sign : 0);
	if (ieee && size >= sign - unit)
		value = size == sign - unit ? INFINITY : NAN;
	if ((type == FP8 && size == sign - 1) || (fnuz && bits & sign && !size))
		value = NAN;
	return bits & sign ? -value : value;
}

/* By search. A value goes up once it is past this share of the gap; on it, to the even one. */
inline u32 rounded(element type, exact value, f64 share = 0.5, bool ties_to_even = true)
{
	const u32 sign = 1u << (width_of(type) - 1), negative = std::signbit(value) ? sign : 0;
	const bool fnuz = type == FP8_FNUZ || type == BF8_FNUZ;
	u32 last = sign - 1, below = 0;

	while (!std::isfinite(value_of(type, last)))
		last--;
	for (u32 step = sign / 2; step; step /= 2)
		below += below + step <= last && value_of(type, below + step) <= fabsl(value) ? step
											      : 0;

	const exact low = value_of(type, below);
	const exact gap =
		below < last ? value_of(type, below + 1) - low : low - value_of(type, last - 1);
	const exact past = (fabsl(value) - low) / gap;

	below += past > share || (past == share && (below % 2 || !ties_to_even));
	if (type >= FP6)
		return negative | (value != value ? last : std::min(below, last));
	if (value != value || (fnuz && below > last))
		return fnuz ? sign : negative | (sign - 1);
	return below | (below || !fnuz ? negative : 0);
}

/* Stochastic rounding goes up from this share of the gap, given its random word. */
inline f64 share_below(element type, u32 random)
{
	return 1 - ldexp(random >> (9 + format_of(type).mantissa), format_of(type).mantissa - 23);
}

enum generation {
	CDNA2,
	CDNA3,
	RDNA3,
	RDNA4
};

/* The rules that the target follows. */
#if defined(TARGET_gfx942) || defined(TARGET_gfx950)
constexpr generation RULES = CDNA3;
#elif defined(TARGET_gfx1201)
constexpr generation RULES = RDNA4;
#elif defined(TARGET_gfx1030) || defined(TARGET_gfx1100) || defined(TARGET_gfx1151)
constexpr generation RULES = RDNA3;
#else
constexpr generation RULES = CDNA2;
#endif

constexpr int NO_EXPONENT = -2000;

inline int exponent_in(exact value, int lowest)
{
	return value == 0 || !std::isfinite(value) ? lowest : std::max(ilogbl(value), lowest);
}

struct term {
	exact value;
	/* The sum of the factors' exponents. */
	int exponent;
	bool has_nan_factor;
};
using terms = std::vector<term>;

inline term product(element a_type, exact a, element b_type, exact b, int scale = 0)
{
	const int a_lowest = 1 - format_of(a_type).bias, b_lowest = 1 - format_of(b_type).bias;

	if (a_type > F32 && a_type < I32 &&
	    (RULES == CDNA2 || (RULES == RDNA3 && a_type == BF16))) {
		a *= fabsl(a) < ldexpl(1, a_lowest) ? 0 : 1;
		b *= fabsl(b) < ldexpl(1, b_lowest) ? 0 : 1;
	}
	return { ldexpl(a * b, scale),
		 a * b == 0 ? NO_EXPONENT
			    : exponent_in(a, a_lowest) + exponent_in(b, b_lowest) + scale,
		 a != a || b != b };
}

inline exact floored(exact value, int grid)
{
	return ldexpl(floorl(ldexpl(value, -grid)), grid);
}

inline exact cut(exact value, int grid)
{
	return ldexpl(truncl(ldexpl(value, -grid)), grid);
}

inline f32 without_denormal(f32 value)
{
	return std::fpclassify(value) == FP_SUBNORMAL ? value * 0 : value;
}

inline term aligned_sum(const term *first, int count, int stride, exact (*round)(exact, int))
{
	term sum = { 0, NO_EXPONENT, false };

	for (int i = 0; i < count; i += stride)
		sum.exponent = std::max(sum.exponent, first[i].exponent);
	for (int i = 0; i < count; i += stride) {
		sum.value += round(first[i].value, sum.exponent - 24);
		sum.has_nan_factor |= first[i].has_nan_factor;
	}
	return sum;
}

inline f32 tree(const term *first, int count)
{
	return without_denormal(count == 1 ? (f32)(first->value + 0)
					   : tree(first, count / 2) +
						     tree(first + count / 2, count / 2));
}

inline f32 cdna3_step(const term *first, int count, bool of_bytes, f32 c)
{
	term dot = aligned_sum(first, count, 1 + of_bytes, cut);

	if (of_bytes) {
		const term parts[] = { dot, aligned_sum(first + 1, count - 1, 2, cut) };

		dot = aligned_sum(parts, 2, 1, floored);
	}
	for (int i = 0; i < count; i++)
		dot.value += fabsl(first[i].value) >= 0x1p128L ? first[i].value * INFINITY : 0;

	const int own = exponent_in(c, -126), top = std::max(own, dot.exponent);
	const exact total =
		floored(dot.value, top - 32) +
		(of_bytes && own < top - 25 && std::isfinite(c) ? 0 : floored(c, top - 24));

	return total != total ? bits_as<f32>(0xffc00000)
			      : (f32)(floored(total, exponent_in(total, -126) - 31) + 0);
}

inline exact rdna3_total(const term *pair, element result, exact c)
{
	const int grid = std::max(std::max(pair[0].exponent, pair[1].exponent) - 24,
				  exponent_in(c, result == F16 ? -14 : NO_EXPONENT) - 26);
	exact total = cut(c, grid);

	for (int i = 0; i < 2; i++)
		total += cut(pair[i].value, grid) +
			 (std::signbit(pair[i].value) != std::signbit(c)
				  ? copysignl(ldexpl(1, grid), pair[i].value)
				  : 0);
	/* It is flushed if it is still denormal after rounding to 24 bits. */
	return fabsf((f32)(total * 2)) < 0x1p-125f ? 0 : total;
}

inline exact rdna4_total(const term *first, int count, int group, element result, exact c)
{
	const int lowest = result == F16 ? -14 : -126;
	const int grid = std::max(aligned_sum(first, count, 1, floored).exponent - 24,
				  exponent_in(c, lowest) - 26);
	exact total = cut(c, grid) == 0 && grid > lowest ? 0 : floored(c, grid);

	for (int i = 0; i < count; i += group)
		total += floored(aligned_sum(first + i, group, 1, floored).value, grid);
	return total;
}

/* Takes and gives the bits of the sum. */
inline u32 rdna_step(const term *first, int count, bool of_bytes, element result, u32 c_bits)
{
	const u32 factor_nan = result == F16 ? 0xfe3d : result == BF16 ? 0xfffd : 0xffc00a3d;
	const u32 invalid = of_bytes	     ? factor_nan
			    : result == F16  ? 0xfe00
			    : result == BF16 ? 0xffc0
					     : 0xffc00000;
	const term all = aligned_sum(first, count, 1, cut);
	const exact c = value_of(result, c_bits);
	const exact total = RULES == RDNA3 ? rdna3_total(first, result, without_denormal(c))
					   : rdna4_total(first, count, of_bytes ? 4 : 2, result, c);

	if (all.has_nan_factor || all.value != all.value)
		return all.has_nan_factor ? factor_nan : invalid;
	if (c != c || total != total)
		return c != c ? c_bits | 1u << (format_of(result).mantissa - 1) : invalid;
	if (result == F16)
		return rounded(F16, total) & 0x7fff ? rounded(F16, total) : 0;
	return bits_as<u32>((f32)total + 0) >> (result == BF16 ? 16 : 0);
}

/* Adds the terms to a sum, whose bits it takes and gives. On gfx90a, some products go in pairs. */
inline u64 accumulated(const terms &all, element factor, element result, u64 sum,
		       bool in_pairs = false)
{
	const bool of_bytes = width_of(factor) <= 8;
	const int steps[] = { in_pairs ? 2 : 4,
			      of_bytes	       ? 16
			      : factor == XF32 ? 4
					       : 8,
			      2, of_bytes ? 8 : 4 };
	const int step = std::min<int>(steps[RULES], all.size());

	if (RULES == CDNA2)
		sum = bits_as<u32>(without_denormal(bits_as<f32>(sum)) + 0);
	for (const term *first = all.data(); first < all.data() + all.size(); first += step) {
		if (RULES == CDNA2)
			sum = bits_as<u32>(without_denormal(bits_as<f32>(sum) + tree(first, step)));
		else if (RULES == CDNA3)
			sum = bits_as<u32>(cdna3_step(first, step, of_bytes, bits_as<f32>(sum)));
		else
			sum = rdna_step(first, step, of_bytes, result, sum);
	}
	return sum;
}

/* What a dot instruction gives for two registers of factors. */
inline u32 dot(element result, element a_type, u32 a, element b_type, u32 b, u32 c)
{
	terms all;

	for (u32 bit = 0; bit < 32; bit += width_of(a_type))
		all.push_back(product(a_type, value_of(a_type, a >> bit), b_type,
				      value_of(b_type, b >> bit)));
	return accumulated(all, a_type, result, c & (result == F32 ? ~0u : 0xffff));
}
