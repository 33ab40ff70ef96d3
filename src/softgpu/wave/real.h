/* The floating-point operations that rows of isa.def use. */
#ifndef SOFTGPU_WAVE_REAL_H
#define SOFTGPU_WAVE_REAL_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "integer.h"

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

#define REAL f32
#define BITS u32
#define LIBM(name) name##f
#define MANTISSA_BITS 23
#define LARGEST_EXPONENT 255
#define DIVISION_SCALE 64
#define DIVISION_SPREAD 96
#define TINY_NUMERATOR 23
#include "real_width.h"

#define REAL f64
#define BITS u64
#define LIBM(name) name
#define MANTISSA_BITS 52
#define LARGEST_EXPONENT 2047
#define DIVISION_SCALE 128
#define DIVISION_SPREAD 768
#define TINY_NUMERATOR 53
#include "real_width.h" /* NOLINT(readability-duplicate-include) */

#define HALF_MIN 0x1p-14f

enum {
	HALF_SIGN = 0x8000,
	HALF_INFINITY = 0x7c00,
	HALF_QUIET_BIT = 0x200,
	HALF_ONE = 0x3c00
};

/* How far a half's fields lie below those of an f32, and the difference of their biases. */
enum {
	HALF_SHIFT = 13,
	HALF_REBIAS = (127 - 15) << 23
};

/* Exact, even for a signalling NaN. Only the low 16 bits count. */
INLINE f32 from_half(u32 half)
{
	u32 size = half & (HALF_SIGN - 1);
	u32 bits = (size << HALF_SHIFT) + (size >= HALF_INFINITY ? 2 * HALF_REBIAS : HALF_REBIAS);

	bits = size & HALF_INFINITY ? bits : bits_of_f32((i32)size * 0x1p-24f);
	return as_f32(bits | (half & HALF_SIGN) << 16);
}

/* Rounds to nearest, ties to even. */
INLINE u32 to_half(f32 value)
{
	f32 size = fabsf(value);
	u32 bits = bits_of_f32(size);
	u32 round = (1 << (HALF_SHIFT - 1)) - 1 + (bits >> HALF_SHIFT & 1);
	u32 half = MIN((bits - HALF_REBIAS + round) >> HALF_SHIFT, HALF_INFINITY);

	/* Beside 0.5, an f32's last place is worth the smallest denormal half. */
	half = size < HALF_MIN ? bits_of_f32(size + 0.5f) - bits_of_f32(0.5f) : half;
	half = value != value ? field(bits, 22, HALF_SHIFT) | HALF_INFINITY | HALF_QUIET_BIT : half;
	return half | (bits_of_f32(value) >> 16 & HALF_SIGN);
}

/* Rounds toward zero. */
INLINE u32 chop_to_half(f32 value)
{
	u32 nearest = to_half(value);

	return nearest - (fabsf(from_half(nearest)) > fabsf(value));
}

/* Rounds to the odd neighbour if inexact, so that rounding again, to a half, does no harm. */
INLINE f32 fma_for_half(f32 a, f32 b, f32 c)
{
	f32 product = a * b, sum = product + c;
	f32 from_c = sum - product;
	f32 lost = (product - (sum - from_c)) + (c - from_c);
	u32 bits = bits_of_f32(sum);

	return islessgreater(lost, 0) ? as_f32((bits - ((lost < 0) != (sum < 0))) | 1) : sum;
}

INLINE f32 from_flushed_half(u32 half)
{
	return from_half(half & HALF_INFINITY ? half : half & HALF_SIGN);
}

INLINE f32 mad_for_half(f32 a, f32 b, f32 c)
{
	return from_flushed_half(to_half(a * b)) + c;
}

INLINE u32 add_halves(u32 a, u32 b)
{
	return pack(to_half(from_half(a) + from_half(b)),
		    to_half(from_half(a >> 16) + from_half(b >> 16)));
}

/* It always flushes denormals (the ISA, "Denormalized and Rounding Modes"). */
INLINE f32 dot_halves(u32 a, u32 b, f32 c)
{
	return (f64)(from_flushed_half(a) * from_flushed_half(b)) +
	       from_flushed_half(a >> 16) * from_flushed_half(b >> 16) + c;
}

INLINE f32 flush_f32(f32 value)
{
	return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

/* Zero times anything is zero. */
INLINE f32 multiply_legacy(f32 a, f32 b)
{
	return ((a == 0) | (b == 0)) ? 0 : a * b;
}

/* Beyond these powers every f32 overflows or vanishes; within them the f64 product is exact. */
INLINE f32 scale_f32(f32 value, i32 exponent)
{
	return value * power_of_two_f64(MIN(MAX(exponent, -300), 300));
}

INLINE f32 min3(f32 a, f32 b, f32 c, bool ieee)
{
	return min_f32(min_f32(a, b, ieee), c, ieee);
}

INLINE f32 max3(f32 a, f32 b, f32 c, bool ieee)
{
	return max_f32(max_f32(a, b, ieee), c, ieee);
}

INLINE f32 med3(f32 a, f32 b, f32 c, bool ieee)
{
	f32 median = max_f32(min_f32(a, b, false), min_f32(max_f32(a, b, false), c, false), false);

	return ((a != a) | (b != b) | (c != c)) ? min3(a, b, c, ieee) : median;
}

/* Where a direction meets a cube map. Twice the major axis is what s and t are to be divided by. */
struct cube_point {
	f32 face, s, t, major;
};

INLINE struct cube_point on_cube(f32 x, f32 y, f32 z)
{
	if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
		return (struct cube_point){ 4 + (z < 0), z < 0 ? -x : x, -y, 2 * z };
	if (fabsf(y) >= fabsf(x))
		return (struct cube_point){ 2 + (y < 0), x, y < 0 ? -z : z, 2 * y };
	return (struct cube_point){ x < 0, x < 0 ? z : -z, -y, 2 * x };
}

/* These truncate and saturate, and turn a NaN into 0. */
INLINE i32 to_i32(f64 value)
{
	value = value != value ? 0 : value;
	return MIN(MAX(value, (f64)INT32_MIN), (f64)INT32_MAX);
}

INLINE u32 to_u32(f64 value)
{
	return (u32)to_i32(trunc(value > 0 ? value : 0) - 0x1p31) ^ 1u << 31;
}

/* The argument counts whole turns. */
f32 sine_of_turns(f32 turns);
f32 cosine_of_turns(f32 turns);

/* V_TRIG_PREOP_F64: 53 bits of 2 / pi, from the place that matters to reducing this argument. */
f64 piece_of_two_over_pi(f64 argument, u32 piece);

#endif
