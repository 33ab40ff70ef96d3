/* The HIP half of mixed.c. */
#include <hip/hip_runtime.h>

__global__ void square(long *values, int count)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < count)
		values[i] *= values[i];
}

extern "C" void square_with_hip(long *values, int count, hipStream_t stream)
{
	square<<<(count + 255) / 256, 256, 0, stream>>>(values, count);
}
