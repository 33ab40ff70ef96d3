/* Floats of 16 bits. Arithmetic on them is done in f32. */
#ifndef SOFTGPU_WAVE_FP_SMALL_H
#define SOFTGPU_WAVE_FP_SMALL_H

#include "fp.h"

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

/* Converts the low 16 bits exactly, even if they are a signalling NaN. */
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

	/* Adding 0.5 makes an f32's last bit worth the smallest denormal half, and so rounds. */
	half = size < HALF_MIN ? bits_of_f32(size + 0.5f) - bits_of_f32(0.5f) : half;
	half = value != value ? field(bits, 22, HALF_SHIFT) | HALF_INFINITY | HALF_QUIET_BIT : half;
	return half | (bits_of_f32(value) >> 16 & HALF_SIGN);
}

/* Rounds toward zero. */
INLINE u32 to_half_toward_zero(f32 value)
{
	u32 nearest = to_half(value);

	return nearest - (fabsf(from_half(nearest)) > fabsf(value));
}

/* A fused multiply-add that rounds to odd, so that rounding the result to a half is correct. */
INLINE f32 fma_for_half(f32 a, f32 b, f32 c)
{
	f32 product = product_f32(a, b), sum = sum_f32(product, c);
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
	return sum_f32(from_flushed_half(to_half(product_f32(a, b))), c);
}

INLINE u32 add_halves(u32 a, u32 b)
{
	return pack(to_half(from_half(a) + from_half(b)),
		    to_half(from_half(a >> 16) + from_half(b >> 16)));
}

/* The values of MODE's rounding fields. */
enum rounding {
	ROUND_NEAREST,
	ROUND_UP,
	ROUND_DOWN,
	ROUND_TO_ZERO
};

/* With saturation, a finite value gives the largest half rather than infinity. */
u32 to_half_rounding(f32 value, enum rounding rounding, bool saturates);

INLINE f32 from_bf16(u32 bits)
{
	return as_f32(bits << 16);
}

/* Rounds to nearest, ties to even. */
INLINE u32 to_bf16(f32 value)
{
	u32 bits = bits_of_f32(value);

	return (value != value ? bits_of_f32(quiet_f32(value))
			       : bits + 0x7fff + (bits >> 16 & 1)) >>
	       16;
}

INLINE u32 add_bf16_pairs(u32 a, u32 b)
{
	return pack(to_bf16(from_bf16(a) + from_bf16(b)),
		    to_bf16(from_bf16(a >> 16) + from_bf16(b >> 16)));
}

/* These convert to UNORM16 and SNORM16. A NaN gives 0. */
INLINE u32 to_unorm(f32 value)
{
	return bound(to_i32(nearbyint(value * 65535.0)), 0, UINT16_MAX);
}

INLINE u32 to_snorm(f32 value)
{
	return bound(to_i32(nearbyint(value * 32767.0)), -INT16_MAX, INT16_MAX);
}

#endif
