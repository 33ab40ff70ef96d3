/* For the tests in C, which use the library of ABI 7 and expect two GPUs. */
#ifndef TESTS_COPY_SUPPORT_H
#define TESTS_COPY_SUPPORT_H

#include "../hip/harness.h"

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))

static const hipChannelFormatDesc words = { 32, 0, 0, 0, hipChannelFormatKindUnsigned };

static inline hipArray_t new_array(size_t width, size_t height, size_t depth, unsigned flags)
{
	hipArray_t array;

	OK(hipMalloc3DArray(&array, &words, (hipExtent){ width, height, depth }, flags));
	return array;
}

static inline void *on_device(size_t size)
{
	void *memory;

	OK(hipMalloc(&memory, size));
	return memory;
}

#endif
