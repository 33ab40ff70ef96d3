/* Types and helpers for the software GPU's HIP programs, which run on AMD's runtime. */
#pragma once

#include "../hip/harness.h"

/* The size of the waves that a test is built for. */
#ifndef WAVE
#define WAVE 64
#endif

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = unsigned long long;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = long long;

/* Zeroed memory that the host and the GPU both see, for the rest of the run. */
template <class T> T *pinned(size_t count = 1, unsigned int flags = hipHostMallocCoherent)
{
	void *memory;

	OK(hipHostMalloc(&memory, count * sizeof(T), flags));
	return (T *)memset(memory, 0, count * sizeof(T));
}

template <class T> T *on_device(size_t count = 1)
{
	T *memory;

	OK(hipMalloc(&memory, count * sizeof(T)));
	return memory;
}

inline void finish()
{
	OK(hipGetLastError());
	OK(hipDeviceSynchronize());
}

/* Counts the comparisons that failed. The run goes on after one, so that it shows them all. */
inline int mismatches;

/* This skips the exit handlers, in which HIP 7.2 races with its own thread and corrupts the heap.
 */
[[noreturn]] inline void run_cases_and_exit(int argc, char **argv)
{
	after_each_case = finish;

	const int status = run_cases(argc, argv);

	fflush(stdout);
	_Exit(mismatches ? EXIT_FAILURE : status);
}
