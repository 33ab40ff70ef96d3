/* The floating-point operations that rows in isa/ use. */
#ifndef SOFTGPU_WAVE_FP_H
#define SOFTGPU_WAVE_FP_H

#include <float.h>
#include <math.h>
#include <string.h>

#include "integer.h"

#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

/* What a minimum or a maximum does with a NaN, which otherwise loses to a number. */
enum nan_rule {
	NAN_LOSES,
	/* IEEE mode: a signalling NaN wins, and becomes quiet. */
	SIGNALLING_NAN_WINS,
	/* RDNA 4's minimumNumber: of two NaNs, the first becomes quiet. */
	NAN_LOSES_QUIETLY
};

#define FLOAT f32
#define BITS u32
#define LIBM(name) name##f
#define MANTISSA_BITS 23
#define LARGEST_EXPONENT 255
#define DIVISION_SCALE 64
#define DIVISION_SPREAD 96
#define TINY_NUMERATOR 24
#include "fp_template.h"

#define FLOAT f64
#define BITS u64
#define LIBM(name) name
#define MANTISSA_BITS 52
#define LARGEST_EXPONENT 2047
#define DIVISION_SCALE 128
#define DIVISION_SPREAD 768
#define TINY_NUMERATOR 53
#include "fp_template.h" /* NOLINT(readability-duplicate-include) */

INLINE f32 flush_f32(f32 value)
{
	return fabsf(value) < FLT_MIN ? copysignf(0, value) : value;
}

/* In the legacy (DX9) multiplication, zero times anything is zero. */
INLINE f32 multiply_legacy(f32 a, f32 b)
{
	return ((a == 0) | (b == 0)) ? 0 : product_f32(a, b);
}

INLINE f32 fma_legacy(f32 a, f32 b, f32 c)
{
	return ((a == 0) | (b == 0)) ? c + 0 : fused_f32(a, b, c);
}

/* Beyond these powers every f32 overflows or vanishes; within them the f64 product is exact. */
INLINE f32 scale_f32(f32 value, i32 exponent)
{
	return value * power_of_two_f64(MIN(MAX(exponent, -300), 300));
}

/* V_MULLIT_F32, the multiplication of DX9's lighting. */
INLINE f32 multiply_for_lighting(f32 a, f32 b, f32 c)
{
	return pick_f32((b > -FLT_MAX) & (c > 0), multiply_legacy(a, b), -FLT_MAX);
}

INLINE f32 min3(f32 a, f32 b, f32 c, enum nan_rule nans)
{
	return min_f32(min_f32(a, b, nans), c, nans);
}

INLINE f32 max3(f32 a, f32 b, f32 c, enum nan_rule nans)
{
	return max_f32(max_f32(a, b, nans), c, nans);
}

INLINE f32 med3(f32 a, f32 b, f32 c, enum nan_rule nans)
{
	f32 median = max_f32(min_f32(a, b, NAN_LOSES),
			     min_f32(max_f32(a, b, NAN_LOSES), c, NAN_LOSES), NAN_LOSES);

	return pick_f32((a != a) | (b != b) | (c != c), min3(a, b, c, nans), median);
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

/* These two do the same with 32-bit operations only. */
INLINE i32 f32_to_i32(f32 value)
{
	bool fits = fabsf(value) < 0x1p31f;

	return (i32)pick_f32(fits, value, 0) | (-(u32)(value >= 0x1p31f) >> 1) |
	       (u32)(value <= -0x1p31f) << 31;
}

INLINE u32 f32_to_u32(f32 value)
{
	bool large = value >= 0x1p31f, fits = (value > 0) & (value < 0x1p32f);

	return (i32)pick_f32(fits, value - pick_f32(large, 0x1p31f, 0), 0) | (u32)large << 31 |
	       -(u32)(value >= 0x1p32f);
}

/* Computes exp2 with a Taylor series, whose error is far below an f32's last place. */
INLINE f32 two_to_the(f32 power)
{
	f32 bounded = pick_f32(power > -200, pick_f32(power < 200, power, 200), -200);
	i32 whole = (i32)(bounded + 256.5f) - 256;
	f64 x = ((f64)bounded - whole) * M_LN2, sum = 1;

#pragma GCC unroll 9
	for (int term = 9; term; term--)
		sum = fma(x * (1.0 / term), sum, 1);
	return pick_f32(power != power, power + power, sum * power_of_two_f64(whole));
}

/* Computes log2 from the series of the inverse hyperbolic tangent. The value is not denormal. */
INLINE f32 logarithm(f32 value)
{
	const u32 bits = bits_of_f32(value);
	const i32 exponent = (i32)(bits - bits_of_f32(M_SQRT1_2)) >> 23;
	const f64 near_one = as_f32(bits - ((u32)exponent << 23));
	const f64 x = (near_one - 1) / (near_one + 1);
	f64 sum = 0;
	f32 result;

#pragma GCC unroll 8
	for (int term = 15; term > 0; term -= 2)
		sum = fma(x * x, sum, 2 / M_LN2 / term);
	result = pick_f32(value < INFINITY, fma(x, sum, exponent), quiet_f32(value));
	return pick_f32(value < 0, -NAN, pick_f32(value == 0, -INFINITY, result));
}

/* The argument is in revolutions, so the period is 1. */
f32 sine_of_revolutions(f32 revolutions);
f32 cosine_of_revolutions(f32 revolutions);

/* V_TRIG_PREOP_F64: 53 bits of 2 / pi, from the place that matters to reducing this argument. */
f64 piece_of_two_over_pi(f64 argument, u32 piece);

#endif
