/* For the few cases whose expected values depend on the GPU. */
#pragma once

#include "harness.h"

/* Whether the name of the first GPU's architecture begins so. */
static bool gpu_is(const char *prefix)
{
	hipDeviceProp_t properties;

	OK(hipGetDeviceProperties(&properties, 0));
	return !strncmp(properties.gcnArchName, prefix, strlen(prefix));
}

inline int lds_per_block()
{
	return (gpu_is("gfx950") ? 160 : 64) << 10;
}
