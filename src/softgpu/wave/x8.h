/*
 * Operations on eight neighbouring lanes. In most kernels those access either the same word or
 * consecutive words, even where the whole wave does not.
 */
#ifndef SOFTGPU_WAVE_X8_H
#define SOFTGPU_WAVE_X8_H

#include "softgpu/single_copy.h"
#include "vreg.h"

enum {
	HOST_LANES = 8
};

typedef u32 u32x8 __attribute__((vector_size(HOST_LANES * sizeof(u32)), may_alias));
typedef u32x8 unaligned_u32x8 __attribute__((aligned(1)));

/* Eight lanes of a register, which are aligned, and eight words of memory, which need not be. */
#define X8_AT(words) (*(u32x8 *)(words))
#define X8_IN(memory) (*(unaligned_u32x8 *)(memory))

/* Loops over the wave in steps of eight lanes. */
#define FOR_EACH_8_LANES(lane, width) \
	_Pragma("GCC unroll 8") for (size_t lane = 0; lane < LANES; \
				     lane += HOST_LANES) if (lane == 32 && (width) == 32) break; \
	else

#ifdef __x86_64__

__attribute__((target(AVX2_FEATURES))) static inline bool x8_is_zero_avx2(const u32x8 *words)
{
	return _mm256_testz_si256((__m256i)*words, (__m256i)*words);
}

__attribute__((target(AVX2_FEATURES))) static inline void x8_fill_avx2(u32 *to, u32 value)
{
	X8_AT(to) = (u32x8)_mm256_set1_epi32(value);
}

__attribute__((target(AVX2_FEATURES))) static inline void x8_pick_avx2(u32 *to, const void *from,
								       const u32x8 *indices)
{
	X8_AT(to) = (u32x8)_mm256_permutevar8x32_epi32((__m256i)X8_IN(from), (__m256i)*indices);
}

/* Compilers would use slower permutations that cross the halves of a vector for these. */
__attribute__((target(AVX2_FEATURES))) static inline void x8_load_pairs_avx2(u32 *reg,
									     const f32 *from)
{
	const __m256 first = _mm256_loadu2_m128(from + 8, from);
	const __m256 second = _mm256_loadu2_m128(from + 12, from + 4);

	X8_AT(reg) = (u32x8)_mm256_shuffle_ps(first, second, 0x88);
	X8_AT(reg + LANES) = (u32x8)_mm256_shuffle_ps(first, second, 0xdd);
}

__attribute__((target(AVX2_FEATURES))) static inline void x8_store_pairs_avx2(f32 *to,
									      const u32 *reg)
{
	const __m256 low = (__m256)X8_AT(reg), high = (__m256)X8_AT(reg + LANES);
	const __m256 first = _mm256_unpacklo_ps(low, high), second = _mm256_unpackhi_ps(low, high);

	_mm256_storeu_ps(to, _mm256_permute2f128_ps(first, second, 0x20));
	_mm256_storeu_ps(to + 8, _mm256_permute2f128_ps(first, second, 0x31));
}

/* Transposes a 4 by 4 matrix in each half of four vectors. */
__attribute__((target(AVX2_FEATURES))) static inline void transpose_4x4_avx2(__m256 v[4])
{
	const __m256 low01 = _mm256_unpacklo_ps(v[0], v[1]),
		     high01 = _mm256_unpackhi_ps(v[0], v[1]);
	const __m256 low23 = _mm256_unpacklo_ps(v[2], v[3]),
		     high23 = _mm256_unpackhi_ps(v[2], v[3]);

	v[0] = _mm256_shuffle_ps(low01, low23, 0x44);
	v[1] = _mm256_shuffle_ps(low01, low23, 0xee);
	v[2] = _mm256_shuffle_ps(high01, high23, 0x44);
	v[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}

__attribute__((target(AVX2_FEATURES))) static inline void x8_load_quads_avx2(u32 *reg,
									     const u32x4 *from)
{
	__m256 v[4];

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		v[i] = _mm256_set_m128((__m128)ONCE(const u32x4, from + 4 + i),
				       (__m128)ONCE(const u32x4, from + i));
	transpose_4x4_avx2(v);
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		X8_AT(reg + i * LANES) = (u32x8)v[i];
}

__attribute__((target(AVX2_FEATURES))) static inline void x8_store_quads_avx2(u32x4 *to,
									      const u32 *reg)
{
	__m256 v[4];

#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		v[i] = (__m256)X8_AT(reg + i * LANES);
	transpose_4x4_avx2(v);
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		ONCE(u32x4, to + i) = (u32x4)_mm256_castps256_ps128(v[i]);
#pragma GCC unroll 4
	for (int i = 0; i < 4; i++)
		ONCE(u32x4, to + 4 + i) = (u32x4)_mm256_extractf128_ps(v[i], 1);
}

#endif

INLINE bool x8_is_zero(const u32x8 *words)
{
	u32 any = 0;

#ifdef __x86_64__
	if (IN_FAST_CLONE)
		return x8_is_zero_avx2(words);
#endif
	for (int i = 0; i < HOST_LANES; i++)
		any |= (*words)[i];
	return !any;
}

INLINE void x8_fill(u32 *to, u32 value)
{
#ifdef __x86_64__
	if (IN_FAST_CLONE)
		return x8_fill_avx2(to, value);
#endif
	for (int i = 0; i < HOST_LANES; i++)
		to[i] = value;
}

/* Each lane gets one of the eight dwords at `from`, all of which must be readable. */
INLINE void x8_pick(u32 *to, const u8 *from, const u32x8 *indices)
{
#ifdef __x86_64__
	if (IN_FAST_CLONE)
		return x8_pick_avx2(to, from, indices);
#endif
	for (int i = 0; i < HOST_LANES; i++)
		to[i] = X8_IN(from)[(*indices)[i]];
}

/* Returns whether the values rise by `step` from lane to lane within each group of eight. */
INLINE bool x8_all_step_by(const u32 *values, u32 step, u32 width)
{
	const u32x8 rise = X8_AT(lane_numbers) * step;
	u32x8 mismatch = { 0 };

	FOR_EACH_8_LANES (lane, width)
		mismatch |= (X8_AT(values + lane) - values[lane]) ^ rise;
	return x8_is_zero(&mismatch);
}

INLINE bool vreg_is_uniform(const u32 *values, u32 width)
{
	u32x8 mismatch = { 0 };

	FOR_EACH_8_LANES (lane, width)
		mismatch |= X8_AT(values + lane) ^ values[0];
	return x8_is_zero(&mismatch);
}

#endif
