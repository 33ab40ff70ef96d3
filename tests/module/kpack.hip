/* A program of two source files: this is compiled twice, once with PART defined. */
#include <hip/hip_runtime.h>

#ifdef PART
__global__ void triple(int *value)
{
	*value *= 3;
}
#else
__global__ void triple(int *value);

__device__ int counter = 40;

__global__ void take_next(int *value)
{
	*value = counter++;
}

/* With an argument, it runs no kernel. */
int main(int argc, char **)
{
	int count = 0, *value;

	if (hipGetDeviceCount(&count) || argc > 1)
		return !count;
	for (int turn = 0; turn < 2 * count; turn++) {
		void *arguments[] = { &value };

		if (hipSetDevice(turn % count) || hipHostMalloc(&value, sizeof(*value)) ||
		    hipLaunchKernel((void *)take_next, 1, 1, arguments, 0, 0) ||
		    hipLaunchKernel((void *)triple, 1, 1, arguments, 0, 0) ||
		    hipDeviceSynchronize())
			return puts(hipGetErrorName(hipGetLastError())), 1;
		printf("%d\n", *value);
		/* The code must load again, with a fresh variable. */
		if (hipDeviceReset())
			return 1;
	}
}
#endif
