/* Operations on whole vector registers that several units share. */
#ifndef SOFTGPU_WAVE_VREG_H
#define SOFTGPU_WAVE_VREG_H

#include "wave.h"

/* Compilers do not find the host's instructions for these operations by themselves. */
#ifdef __x86_64__

#include <immintrin.h>

__attribute__((target(AVX2_FEATURES))) static inline u32 top_bits_avx2(const u32 *from)
{
	u32 bits = 0;

#pragma GCC unroll 4
	for (int i = 0; i < 32; i += 8)
		bits |= (u32)_mm256_movemask_ps(_mm256_loadu_ps((const f32 *)from + i)) << i;
	return bits;
}

__attribute__((target(AVX512_FEATURES))) static inline u32 top_bits_avx512(const u32 *from)
{
	return _mm512_kunpackw(_mm512_movepi32_mask(_mm512_loadu_si512(from + 16)),
			       _mm512_movepi32_mask(_mm512_loadu_si512(from)));
}

__attribute__((target(AVX512_FEATURES))) static inline void
permute_avx512(u32 *to, const u32 *from, const u32 *sources, const u32 *kept, u32 width)
{
	const __m512i first = _mm512_loadu_si512(from), second = _mm512_loadu_si512(from + 16);
	const __m512i third = _mm512_loadu_si512(from + 32), fourth = _mm512_loadu_si512(from + 48);

#pragma GCC unroll 1
	for (u32 i = 0; i < MAX(width, 32); i += 16) {
		__m512i index = _mm512_loadu_si512(sources + i);
		__mmask16 upper = _mm512_test_epi32_mask(index, _mm512_set1_epi32(32));
		__m512i moved = _mm512_mask_blend_epi32(
			upper, _mm512_permutex2var_epi32(first, index, second),
			_mm512_permutex2var_epi32(third, index, fourth));

		_mm512_storeu_si512(to + i, _mm512_and_si512(moved, _mm512_loadu_si512(kept + i)));
	}
}

#endif

/* Sets to[lane] to from[sources[lane] % 64] & kept[lane]. The registers must not overlap. */
INLINE void vreg_permute(u32 *to, const u32 *from, const u32 *sources, const u32 *kept, u32 width)
{
#ifdef __x86_64__
	if (simd_level_of_clone() == SIMD_AVX512) {
		permute_avx512(to, from, sources, kept, width);
		return;
	}
#endif
	for (u32 lane = 0; lane < MAX(width, 32); lane++)
		to[lane] = from[sources[lane] % LANES] & kept[lane];
}

/* Packs the top bits of 32 lanes into a word. */
u32 top_bits_anywhere(const u32 *from);

INLINE u32 top_bits(const u32 *from)
{
#ifdef __x86_64__
	if (simd_level_of_clone() == SIMD_AVX512)
		return top_bits_avx512(from);
	if (IN_AVX2_CLONE)
		return top_bits_avx2(from);
#endif
	return top_bits_anywhere(from);
}

/* Returns the mask of lanes whose top bit is set. */
INLINE u64 vreg_signs(const u32 *from, u32 width)
{
	return join(top_bits(from), width == LANES ? top_bits(from + 32) : 0);
}

/* The set of lanes for which a condition holds. */
#define LANES_WHERE(lane, width, condition) \
	({ \
		u64 set_ = 0; \
		FOR_HALVES (width) { \
			_Alignas(64) u32 holds_[32]; \
			FOR_HALF_LANES (lane) \
				holds_[lane - half_] = -(u32)(condition); \
			set_ |= (u64)top_bits(holds_) << half_; \
		} \
		set_; \
	})

INLINE void vreg_fill(u32 *to, u32 value, u32 width)
{
	FOR_WAVE_LANES (lane, width)
		to[lane] = value;
}

INLINE void vreg_copy(u32 *to, const u32 *from, u32 width)
{
	FOR_WAVE_LANES (lane, width)
		to[lane] = from[lane];
}

/* Copies the bits in a mask for the lanes in another. */
INLINE void vreg_merge(u32 *to, const u32 *from, u32 bits, u64 lanes, u32 width)
{
	FOR_WAVE_LANES (lane, width)
		to[lane] ^= (to[lane] ^ from[lane]) & bits & -(u32)LANE_BIT(lanes, lane);
}

#endif
