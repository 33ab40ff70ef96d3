/* For the tests in C, which use the library of ABI 7 and expect two GPUs. */
#ifndef TESTS_COPY_CHECK_H
#define TESTS_COPY_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <hip/hip_runtime_api.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(*(array)))
#define assert_ok(call) assert_int_equal(call, hipSuccess)
#define assert_invalid(call) assert_int_equal(call, hipErrorInvalidValue)

static const hipChannelFormatDesc words = { 32, 0, 0, 0, hipChannelFormatKindUnsigned };

static inline hipArray_t new_array(size_t width, size_t height, size_t depth, unsigned flags)
{
	hipArray_t array;

	assert_ok(hipMalloc3DArray(&array, &words, (hipExtent){ width, height, depth }, flags));
	return array;
}

static inline void *on_device(size_t size)
{
	void *memory;

	assert_ok(hipMalloc(&memory, size));
	return memory;
}

#endif
