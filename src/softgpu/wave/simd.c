#include "simd.h"

#ifdef __x86_64__

#include <sys/platform/x86.h>

enum simd_level simd_level;

enum simd_level simd_level_of_clone(void)
{
	return simd_level;
}

/* Asking glibc is free, and lets GLIBC_TUNABLES=glibc.cpu.hwcaps switch a level off. */
void simd_detect(void)
{
	if (!CPU_FEATURE_ACTIVE(AVX2) || !CPU_FEATURE_ACTIVE(FMA) || !CPU_FEATURE_ACTIVE(BMI1) ||
	    !CPU_FEATURE_ACTIVE(BMI2) || !CPU_FEATURE_ACTIVE(F16C))
		return;
	simd_level = SIMD_AVX2;
	if (CPU_FEATURE_ACTIVE(AVX512F) && CPU_FEATURE_ACTIVE(AVX512BW) &&
	    CPU_FEATURE_ACTIVE(AVX512DQ) && CPU_FEATURE_ACTIVE(AVX512VL))
		simd_level = SIMD_AVX512;
}

#else

void simd_detect(void)
{
}

#endif
