/* The integer operations that rows in isa/ use. */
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

/* Like extend_sign for a width below 32, with shifts that the host's vector unit has. */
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

/* Returns the low word of the 64-bit value high:low, shifted right. */
INLINE u32 funnel(u32 high, u32 low, u32 shift)
{
	return low >> shift | high << 1 << (31 - shift);
}

/*
 * These two functions compute addresses, so they must be fast. They work on 32-bit words, which
 * spares the host's vector unit from interleaving its lanes.
 */
INLINE u32 shift_words_left(u32 low, u32 high, u32 shift, u32 *out_high)
{
	u32 moved = low << (shift & 31);

	*out_high = shift & 32 ? moved : high << (shift & 31) | low >> 1 >> (~shift & 31);
	return shift & 32 ? 0 : moved;
}

INLINE u32 add_words(u32 low, u32 other_low, u32 other_high, u32 *high)
{
	*high += other_high + (low + other_low < low);
	return low + other_low;
}

INLINE u32 count_ones(u64 value)
{
	return __builtin_popcountll(value);
}

/* Counts the set bits, with operations that every vector unit has. */
INLINE u32 count_word(u32 value)
{
	value = (value & 0x55555555) + (value >> 1 & 0x55555555);
	value = (value & 0x33333333) + (value >> 2 & 0x33333333);
	value = (value + (value >> 4)) & 0x0f0f0f0f;
	value += value >> 8;
	return (value + (value >> 16)) & 0x3f;
}

/* Returns a mask of the bits below a position, which may lie outside the word. */
INLINE u32 lanes_below(i32 position)
{
	return position <= 0 ? 0 : UINT32_MAX >> (32 - MIN(position, 32));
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

/* Sets all bits of each group of four in which any is set. */
INLINE u64 whole_quads(u64 value)
{
	return ((value | value >> 1 | value >> 2 | value >> 3) & 0x1111111111111111) * 0xf;
}

/* Returns a bit for each group of four bits in which any is set. */
INLINE u64 mask_of_quads(u64 value)
{
	u64 mask = 0;

	for (u32 quad = 0; quad < 16; quad++)
		mask |= (u64)((value >> 4 * quad & 0xf) != 0) << quad;
	return mask;
}

INLINE u64 double_bits(u32 value)
{
	u64 doubled = 0;

	for (u32 bit = 0; bit < 32; bit++)
		doubled |= flag(value, bit) * 3ull << 2 * bit;
	return doubled;
}

INLINE u32 replace_byte(u32 word, u32 index, u32 byte)
{
	return (word & ~(0xffu << 8 * index)) | byte << 8 * index;
}

/* A step of v_prng_b32's shift register. */
INLINE u32 next_random(u32 state)
{
	return state << 1 ^ (-(state >> 31) & 197);
}

/* Each bit of the result is the bit of the table whose index is the bits of a, b and c. */
INLINE u32 look_up_bits(u32 table, u32 a, u32 b, u32 c)
{
	u32 result = 0;

#pragma GCC unroll 8
	for (u32 i = 0; i < 8; i++)
		result |=
			(i & 4 ? a : ~a) & (i & 2 ? b : ~b) & (i & 1 ? c : ~c) & -(table >> i & 1);
	return result;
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

/* Bytes whose reference, in b, is 0 do not count. */
INLINE i64 masked_differences(u32 a, u32 b)
{
	u32 counted = 0;

	FOR_FIELDS (low, 8)
		counted |= field(b, low + 7, low) ? 0xffu << low : 0;
	return differences(a & counted, b, 8);
}

/* Computes four 16-bit sums of differences, each for a window that starts one byte later. */
INLINE u64 sliding_differences(u64 a, u32 b, u64 sums, bool masked)
{
	u64 result = 0;

	FOR_FIELDS (low, 8) {
		u16 sum = (sums >> 2 * low) +
			  (masked ? masked_differences(a >> low, b) : differences(a >> low, b, 8));

		result |= (u64)sum << 2 * low;
	}
	return result;
}

/* Bit 0 of signs is for a and bit 1 for b. Fields of up to 8 bits cannot overflow a word. */
INLINE i64 dot_either(u32 a, u32 b, u32 width, u32 signs)
{
	i32 a_sign = (signs & 1) << (width - 1), b_sign = (signs >> 1 & 1) << (width - 1),
	    narrow = 0;
	i64 wide = 0;

	FOR_FIELDS (low, width) {
		i32 x = (i32)(field(a, low + width - 1, low) ^ a_sign) - a_sign;
		i32 y = (i32)(field(b, low + width - 1, low) ^ b_sign) - b_sign;

		narrow += (u32)x * y;
		wide += (i64)x * y;
	}
	return width > 8 ? wide : narrow;
}

INLINE i64 dot_signed(u32 a, u32 b, u32 width)
{
	return dot_either(a, b, width, 3);
}

INLINE i64 dot_unsigned(u32 a, u32 b, u32 width)
{
	return dot_either(a, b, width, 0);
}

#endif
