/* Stops an example at the first HIP call that fails. */
#ifndef EXAMPLES_CHECK_H
#define EXAMPLES_CHECK_H

#include <stdio.h>
#include <stdlib.h>

#include <hip/hip_runtime_api.h>

#define CHECK(call) check(call, #call, __FILE__, __LINE__)

static inline void check(hipError_t error, const char *call, const char *file, int line)
{
	if (error == hipSuccess)
		return;
	fprintf(stderr, "%s:%d: %s: %s\n", file, line, call, hipGetErrorName(error));
	exit(EXIT_FAILURE);
}

#endif
