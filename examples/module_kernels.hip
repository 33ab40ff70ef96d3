/* The code object that module.c loads. */
#include <hip/hip_runtime.h>

extern "C" {
__device__ int coefficients[3];

__global__ void polynomial(const int *x, int *y, unsigned int count)
{
	const unsigned int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < count)
		y[i] = (coefficients[2] * x[i] + coefficients[1]) * x[i] + coefficients[0];
}
}
