/* Runs assembly on 64 threads, and compares each one's result with a reference. */
#pragma once

#include "support.h"

/* Two lanes are switched off. */
constexpr u64 ACTIVE = ~(1ull << 5 | 1ull << 47);
constexpr u32 UNTOUCHED = 0xdead, NOTHING = -1;

template <class F> __global__ void on_one_wave(F function, u32 *out, u32 *memory)
{
	__shared__ u32 lds[128];
	u32 lane = threadIdx.x;

	for (u32 i = lane; i < 128; i += 64)
		((volatile u32 *)lds)[i] = 0x80808080 + i;
	if (ACTIVE >> lane & 1)
		out[lane] = function(lane, memory);
}

/* LDS and the memory both hold 128 words that count up from 0x80808080. */
template <class Gpu, class Cpu> void check(const char *text, Gpu on_gpu, Cpu on_cpu)
{
	/* Floating-point atomics need coarse-grained memory. */
	static u32 *out = pinned<u32>(64), *memory = pinned<u32>(128, hipHostMallocNonCoherent);

	for (u32 i = 0; i < 128; i++)
		memory[i] = 0x80808080 + i;
	on_one_wave<<<1, 64>>>(on_gpu, out, memory);
	finish();
	for (u32 lane = 0; lane < 64; lane++) {
		if (!(ACTIVE >> lane & 1) || out[lane] == on_cpu(lane))
			continue;
		fprintf(stderr, "%s: lane %u has %x, not %x\n", text, lane, out[lane],
			on_cpu(lane));
		exit(1);
	}
}

#ifndef MORE_CLOBBERS
#define MORE_CLOBBERS
#endif

/*
 * %0 is the result, which starts as UNTOUCHED; %1 is 100 + lane; %2 is 4 * lane; %3 points to the
 * memory. v[20:23] and s[20:23] are free.
 */
#define LANES(text, ...) \
	check( \
		text, \
		[] __device__(u32 lane, u32 *memory) { \
			u32 result = UNTOUCHED; \
			asm volatile("s_nop 4\n" text "\ns_waitcnt 0" \
				     : "+&v"(result) \
				     : "v"(100 + lane), "v"(4 * lane), "s"(memory) \
				     : "memory", "vcc", "scc", "v20", "v21", "v22", "v23", "s20", \
				       "s21", "s22", "s23" MORE_CLOBBERS); \
			return result; \
		}, \
		[](u32 lane) -> u32 { return __VA_ARGS__; })

inline u32 from(u32 source, u32 otherwise)
{
	return source < 64 && (ACTIVE >> source & 1) ? 100 + source : otherwise;
}

inline u32 word(u32 index)
{
	return 0x80808080 + index;
}

#define WAIT "\ns_waitcnt 0\n"
