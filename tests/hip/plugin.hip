/* A shared library with a kernel, for loader.c. */
#include <hip/hip_runtime.h>

__global__ void twice(int *value)
{
	*value *= 2;
}

extern "C" int twice_on_gpu(int value)
{
	int *shared;

	if (hipHostMalloc(&shared, sizeof(value)))
		return -1;
	*shared = value;
	twice<<<1, 1>>>(shared);
	value = hipDeviceSynchronize() ? -1 : *shared;
	return hipHostFree(shared) ? -1 : value;
}
