/* A library for tests/hip/loader, whose device code is linked with that of linked_part.hip. */
#include <hip/hip_runtime.h>

extern __device__ int factor;
__device__ int scale(int value);

__managed__ int result = -5;

__global__ void compute(int value)
{
	factor++;
	result += scale(value) + 5;
}

/* That is twice the value only if both variables start anew each time the library is opened. */
extern "C" int twice_on_gpu(int value)
{
	if (hipSetDevice(value % 2))
		return -1;
	compute<<<1, 1>>>(value);
	return hipDeviceSynchronize() ? -1 : result;
}
