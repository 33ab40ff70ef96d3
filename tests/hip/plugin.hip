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

__global__ void spin(volatile int *stop)
{
	while (!*stop)
		continue;
}

extern "C" int keep_gpu_busy()
{
	int *stop;

	if (hipHostMalloc(&stop, sizeof(*stop)))
		return -1;
	*stop = 0;
	spin<<<1, 1>>>(stop);
	return hipGetLastError();
}
