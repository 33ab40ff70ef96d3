// The program that the scripts beside it debug. They find its lines by the comments at their ends.
#include <cstdio>
#include <cstring>
#include <hip/hip_runtime.h>

__device__ int table[4] = { 10, 20, 30, 40 };

__device__ float twice(float x, int more)
{
	float y = 2 * x + more; // in twice

	return y;
}

__global__ void mirror(float *values)
{
	__shared__ float tile[128];
	int i = blockIdx.x * blockDim.x + threadIdx.x; // first
	float value = 0.5f;			       // second

	if (i % 2)				// branch
		value = twice(i, table[i % 4]); // odd
	else
		value = -i;		     // even
	tile[threadIdx.x] = value;	     // joined
	__syncthreads();		     // barrier
	values[i] = tile[127 - threadIdx.x]; // store
} // end

__global__ void spin(int *flag)
{
	while (!atomicAdd(flag, 0)) // spin
		;
}

/* The first block waits for the second, after it has called the host. */
__global__ void meet(int *flag)
{
	if (blockIdx.x) {
		atomicAdd(flag, 1); // signal
		return;
	}
	printf("waiting\n");	    // print
	while (!atomicAdd(flag, 0)) // wait
		;
} // met

__global__ void give_up(int *)
{
	__builtin_trap(); // trap
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	float *values, host[256];
	int *flag;

	(void)hipMalloc(&values, (strcmp(mode, "short") ? 256 : 250) * sizeof(float));
	(void)hipMalloc(&flag, sizeof(int));
	(void)hipMemset(flag, 0, sizeof(int));
	if (!strcmp(mode, "spin"))
		spin<<<1, 1>>>(flag);
	if (!strcmp(mode, "meet"))
		meet<<<2, 1>>>(flag);
	if (!strcmp(mode, "trap"))
		give_up<<<1, 1>>>(flag);
	mirror<<<2, 128>>>(values);
	(void)hipMemcpy(host, values, 250 * sizeof(float), hipMemcpyDeviceToHost);
	printf("results: %g %g\n", host[0], host[127]);
	fflush(stdout);
	(void)hipFree(values);
	if (!strcmp(mode, "late"))
		*(volatile float *)values = 1; // late
	return 0;
}
