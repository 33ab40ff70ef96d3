/*
 * Functions that loop over lanes are compiled once for each level of the host's vector unit. All
 * levels give the same bits. The compiler's own cloning would choose as the library loads, which
 * every process under the preload would pay for.
 */
#ifndef SOFTGPU_WAVE_SIMD_H
#define SOFTGPU_WAVE_SIMD_H

#include "softgpu/types.h"

/* Lets code reach a variable of another file directly. */
#define HIDDEN __attribute__((visibility("hidden")))

/* Must come before the first use of BEST. */
void simd_detect(void);

#ifdef __x86_64__

enum simd_level {
	SIMD_BASELINE,
	SIMD_AVX2,
	SIMD_AVX512
};

HIDDEN extern enum simd_level simd_level;

/* Returns simd_level. Within a clone the compiler knows the result, so testing it costs nothing. */
__attribute__((const)) enum simd_level simd_level_of_clone(void);

/* Returns the lanes of the host's vectors, or 0 if the translator has no code for them. */
INLINE u32 simd_lanes(void)
{
	return 8 * simd_level;
}

#define IN_AVX2_CLONE (simd_level_of_clone() == SIMD_AVX2)
#define IN_FAST_CLONE (simd_level_of_clone() != SIMD_BASELINE)

#define AVX2_FEATURES "avx2,fma,bmi,bmi2,popcnt"
#define AVX512_FEATURES AVX2_FEATURES ",avx512f,avx512bw,avx512dq,avx512vl"

#define CLONE(type, gives, name, suffix, level, attribute, parameters, arguments) \
	__attribute__((attribute)) static inline type name##suffix parameters \
	{ \
		if (simd_level_of_clone() != level) \
			__builtin_unreachable(); \
		gives name arguments; \
	}

/* Few hosts need the baseline, so it is built to be small. */
#define CLONE_ALL(type, gives, name, parameters, arguments) \
	CLONE(type, gives, name, _baseline, SIMD_BASELINE, cold, parameters, arguments) \
	CLONE(type, gives, name, _avx2, SIMD_AVX2, target(AVX2_FEATURES), parameters, arguments) \
	CLONE(type, gives, name, _avx512, SIMD_AVX512, target(AVX512_FEATURES), parameters, \
	      arguments)

#define AT_LEVEL(level, name) \
	((level) == SIMD_AVX512 ? name##_avx512 \
	 : (level) == SIMD_AVX2 ? name##_avx2 \
				: name##_baseline)
#define BEST(name) AT_LEVEL(simd_level, name)
/* Like BEST, for use within a clone, where it is resolved at compile time. */
#define SIBLING(name) AT_LEVEL(simd_level_of_clone(), name)

#else

#define simd_lanes() 0
#define IN_AVX2_CLONE false
#define IN_FAST_CLONE false
#define CLONE_ALL(type, gives, name, parameters, arguments)
#define BEST(name) (&name)
#define SIBLING(name) (&name)

#endif

/* Defines the clones of an INLINE function that returns nothing. It follows that function. */
#define CLONE_FOR_SIMD(name, parameters, arguments) CLONE_ALL(void, , name, parameters, arguments)

#define CLONE_HANDLER(name) \
	CLONE_FOR_SIMD(name, (struct wave * wave, const struct inst *inst), (wave, inst))

#endif
