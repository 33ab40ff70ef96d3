/* What the HIP programs among these tests share. */
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <string_view>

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

#define EXPECT(condition) \
	do { \
		if (!(condition)) { \
			fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
			exit(1); \
		} \
	} while (0)

#define CHECK(call) \
	do { \
		if (hipError_t error = (call)) { \
			fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, \
				hipGetErrorName(error)); \
			exit(1); \
		} \
	} while (0)

/* Zeroed memory that the host and the GPU both see, for the rest of the run. */
template <class T> T *pinned(size_t count = 1, unsigned int flags = hipHostMallocCoherent)
{
	void *memory;

	CHECK(hipHostMalloc(&memory, count * sizeof(T), flags));
	return (T *)memset(memory, 0, count * sizeof(T));
}

template <class T> T *on_device(size_t count = 1)
{
	T *memory;

	CHECK(hipMalloc(&memory, count * sizeof(T)));
	return memory;
}

inline void finish()
{
	CHECK(hipGetLastError());
	CHECK(hipDeviceSynchronize());
}

/* Skips the exit handlers, in which HIP 7.2 races with its own thread and can corrupt the heap. */
[[noreturn]] inline void leave(int status)
{
	fflush(stdout);
	_Exit(status);
}

struct test_case {
	const char *name;
	void (*run)();
};

#define CASE(name) (test_case{ #name, name })

/* Runs the cases that the command line names, or all of them, and exits. */
[[noreturn]] inline void run_cases(int argc, char **argv, std::initializer_list<test_case> cases)
{
	int ran = 0;

	for (const test_case &one : cases) {
		if (argc > 1 &&
		    std::find(argv + 1, argv + argc, std::string_view(one.name)) == argv + argc)
			continue;
		fprintf(stderr, "running %s\n", one.name);
		one.run();
		finish();
		ran++;
	}
	leave(ran ? 0 : 2);
}
