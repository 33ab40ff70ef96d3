/* What the tests of HIP's functions after 7.2 share. */
#ifndef TESTS_HIP_AFTER_7_2_H
#define TESTS_HIP_AFTER_7_2_H

#include <stdatomic.h>
#include <unistd.h>

#include "../module/support.h"
#include "harness.h"

#define PAGE 4096

static inline hipStream_t new_stream(void)
{
	hipStream_t stream;

	OK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
	return stream;
}

static inline hipLibrary_t load_library(hipKernel_t *kernel, const char *name)
{
	hipLibrary_t library;

	OK(hipLibraryLoadFromFile(&library, MODULE, NULL, NULL, 0, NULL, NULL, 0));
	OK(hipLibraryGetKernel(kernel, library, name));
	return library;
}

static inline void wait_for_flag(void *flag)
{
	while (!atomic_load((atomic_int *)flag))
		usleep(100);
}

#endif
