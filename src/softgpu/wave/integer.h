/* The integer operations that rows of isa.def use. */
#ifndef SOFTGPU_WAVE_INTEGER_H
#define SOFTGPU_WAVE_INTEGER_H

#include "softgpu/types.h"

#define MEDIAN(a, b, c) MAX(MIN(a, b), MIN(MAX(a, b), c))

INLINE u64 ones(u32 count)
{
	return count < 64 ? (1ull << count) - 1 : UINT64_MAX;
}

INLINE i64 extend_sign(i64 value, u32 width)
{
	if (width == 0 || width >= 64)
		return width ? value : 0;
	return (i64)((u64)value << (64 - width)) >> (64 - width);
}

/* The width is below 32. Vector units have this shift, but not the one above. */
INLINE i32 extend_sign_32(i32 value, u32 width)
{
	return width ? (i32)((u32)value << (-width & 31)) >> (-width & 31) : 0;
}

INLINE u32 magnitude(u32 value)
{
	return (i32)value < 0 ? -value : value;
}

INLINE u32 pack(u32 low, u32 high)
{
	return (low & 0xffff) | high << 16;
}

/* The low word of high and low together, shifted right. */
INLINE u32 funnel(u32 high, u32 low, u32 shift)
{
	return low >> shift | high << 1 << (31 - shift);
}

INLINE u32 count_ones(u64 value)
{
	return __builtin_popcountll(value);
}

INLINE u32 leading_zeros(u64 value)
{
	return value ? (u32)__builtin_clzll(value) : UINT32_MAX;
}

INLINE u32 trailing_zeros(u64 value)
{
	return value ? (u32)__builtin_ctzll(value) : UINT32_MAX;
}

INLINE u32 reverse_bits(u32 value)
{
	value = (value & 0x55555555) << 1 | (value >> 1 & 0x55555555);
	value = (value & 0x33333333) << 2 | (value >> 2 & 0x33333333);
	value = (value & 0x0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f);
	return __builtin_bswap32(value);
}

/* Fills each group of four bits that has any set. */
INLINE u64 whole_quads(u64 value)
{
	return ((value | value >> 1 | value >> 2 | value >> 3) & 0x1111111111111111) * 0xf;
}

INLINE i64 bound(i64 value, i64 lowest, i64 highest)
{
	return MIN(MAX(value, lowest), highest);
}

INLINE u16 saturate_u16(i64 value)
{
	return bound(value, 0, UINT16_MAX);
}

INLINE i16 saturate_i16(i64 value)
{
	return bound(value, INT16_MIN, INT16_MAX);
}

/* The carry is worked out in 32 bits, since the wide result is needed only to saturate. */
INLINE i64 add(u32 a, u32 b, u32 carry_in, u32 *carry)
{
	*carry = ((a & b) | ((a | b) & ~(a + b + carry_in))) >> 31;
	return (i64)a + b + carry_in;
}

INLINE i64 subtract(u32 a, u32 b, u32 borrow_in, u32 *borrow)
{
	*borrow = ((~a & b) | ((~a | b) & (a - b - borrow_in))) >> 31;
	return (i64)a - b - borrow_in;
}

INLINE u64 add_u64(u64 a, u64 b, u32 *carry)
{
	*carry = ((a & b) | ((a | b) & ~(a + b))) >> 63;
	return a + b;
}

/* Here the carry is bit 64 of the exact sum, which is its sign. */
INLINE u64 add_i64(u64 a, u64 b, u32 *carry)
{
	*carry = ((a & b) | ((a | b) & (a + b))) >> 63;
	return a + b;
}

INLINE i64 multiply_i24(u32 a, u32 b)
{
	return (i64)signed_field(a, 23, 0) * signed_field(b, 23, 0);
}

INLINE i64 multiply_u24(u32 a, u32 b)
{
	return (u64)field(a, 23, 0) * field(b, 23, 0);
}

/* Selectors 0 to 7 pick a byte, 8 to 11 spread the sign of a half, 12 gives 0 and the rest 255. */
INLINE u32 select_byte(u32 high, u32 low, u32 selector)
{
	u32 byte = (selector & 4 ? high : low) >> 8 * (selector & 3);
	u32 sign = -((selector & 2 ? high : low) >> (15 + 16 * (selector & 1)) & 1);

	return (selector < 8 ? byte : selector < 12 ? sign : -(u32)(selector > 12)) & 0xff;
}

INLINE u32 permute_bytes(u32 high, u32 low, u32 selectors)
{
	return select_byte(high, low, field(selectors, 7, 0)) |
	       select_byte(high, low, field(selectors, 15, 8)) << 8 |
	       select_byte(high, low, field(selectors, 23, 16)) << 16 |
	       select_byte(high, low, field(selectors, 31, 24)) << 24;
}

#define FOR_FIELDS(low, width) _Pragma("GCC unroll 8") for (u32 low = 0; low < 32; low += (width))

INLINE u32 average_bytes(u32 a, u32 b, u32 round_up)
{
	u32 result = 0;

	FOR_FIELDS (low, 8)
		result |=
			(field(a, low + 7, low) + field(b, low + 7, low) + flag(round_up, low)) / 2
			<< low;
	return result;
}

INLINE i64 differences(u32 a, u32 b, u32 width)
{
	i64 sum = 0;

	FOR_FIELDS (low, width) {
		u32 x = field(a, low + width - 1, low), y = field(b, low + width - 1, low);

		sum += MAX(x, y) - MIN(x, y);
	}
	return sum;
}

INLINE i64 dot_signed(u32 a, u32 b, u32 width)
{
	i64 sum = 0;

	FOR_FIELDS (low, width)
		sum += signed_field(a, low + width - 1, low) *
		       signed_field(b, low + width - 1, low);
	return sum;
}

INLINE i64 dot_unsigned(u32 a, u32 b, u32 width)
{
	i64 sum = 0;

	FOR_FIELDS (low, width)
		sum += field(a, low + width - 1, low) * field(b, low + width - 1, low);
	return sum;
}

#endif
