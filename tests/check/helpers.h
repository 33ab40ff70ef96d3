/*
 * What the HIP programs of this folder share. Each of their cases runs in a process of its own. A
 * comment "NAME: KIND" marks each line on which that case must have a fault. A case without one
 * must have none.
 */
#ifndef TESTS_CHECK_HELPERS_H
#define TESTS_CHECK_HELPERS_H

#include "../hip/harness.h"

template <typename T = int> static T *blank(size_t count)
{
	T *memory;

	OK(hipMalloc(&memory, count * sizeof(T)));
	return memory;
}

template <typename T = int> static T *zeros(size_t count)
{
	T *memory = blank<T>(count);

	OK(hipMemset(memory, 0, count * sizeof(T)));
	OK(hipDeviceSynchronize());
	return memory;
}

static inline int *pinned(size_t count)
{
	int *memory;

	OK(hipHostMalloc(&memory, count * sizeof(int)));
	return (int *)memset(memory, 0, count * sizeof(int));
}

static inline hipStream_t stream(unsigned flags = hipStreamNonBlocking)
{
	hipStream_t made;

	OK(hipStreamCreateWithFlags(&made, flags));
	return made;
}

static void finish()
{
	OK(hipDeviceSynchronize());
}

static inline void fetch(const int *memory, size_t count)
{
	std::vector<int> copy(count);

	OK(hipMemcpy(copy.data(), memory, count * sizeof(int), hipMemcpyDeviceToHost));
}

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

template <typename T = int> static T *managed(size_t count)
{
	T *memory;

	OK(hipMallocManaged(&memory, count * sizeof(T)));
	return memory;
}

template <typename T> static T value_of(const T *memory)
{
	T value;

	OK(hipMemcpy(&value, memory, sizeof(T), hipMemcpyDefault));
	return value;
}

/* A case of one line, which ends by waiting for the GPU. */
#define RUN(name, ...) \
	CASE(when_named, name) \
	{ \
		__VA_ARGS__; \
		finish(); \
	}

#endif
