#include <hip/hip_runtime.h>

__device__ int factor = 1;

__device__ int scale(int value)
{
	return factor * value;
}
