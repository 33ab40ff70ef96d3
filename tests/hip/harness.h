/* Adds checks of HIP's results to tests/harness.h, for programs in HIP, C++ or C. */
#ifndef TESTS_HIP_HARNESS_H
#define TESTS_HIP_HARNESS_H

#ifdef __cplusplus
#include <algorithm>
#include <string>
#include <vector>

#include <hip/hip_runtime.h>
#else
#include <hip/hip_runtime_api.h>
#endif

#include "../harness.h"

/* CASE(since_6, name) is for a case that AMD's runtime passes only from HIP 6 on. */
#if HIP_VERSION_MAJOR >= 6
#define runs_since_6 runs_everywhere
#else
#define runs_since_6 runs_on_femur
#endif

#define GIVES(code, ...) expect_error(code, __VA_ARGS__, #__VA_ARGS__, __FILE__, __LINE__)
#define OK(...) GIVES(hipSuccess, __VA_ARGS__)

static inline void expect_error(hipError_t wanted, hipError_t got, const char *text,
				const char *file, int line)
{
	if (got != wanted)
		fprintf(stderr, "%s instead of %s\n", hipGetErrorName(got),
			hipGetErrorName(wanted));
	expect_true(got == wanted, text, file, line);
}

#if defined(__cplusplus) && HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR < 3
/* ROCm 5.2 lacks these, and Femur's library for its ABI does not. */
extern "C" __attribute__((weak)) hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);
extern "C" __attribute__((weak)) hipError_t hipDeviceGraphMemTrim(int device);
#define hipLimitStackSize hipLimit_t(0)
#endif

#ifdef __cplusplus
/* Zeroed memory that both the host and kernels can use, kept until the program ends. */
template <typename T> T *shared(size_t count = 1)
{
	T *memory = nullptr;

	OK(hipHostMalloc(&memory, count * sizeof(T)));
	memset(memory, 0, count * sizeof(T));
	return memory;
}
#endif

#endif
