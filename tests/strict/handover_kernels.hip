/* The kernels of handover.c. They never run: only what they are launched with matters. */
#include <hip/hip_runtime.h>

#include <hip/hip_cooperative_groups.h>

struct alignas(32) wide {
	char bytes[96];
};

#define PARAMETERS unsigned long step, float *out, char small, wide large, short last

static __device__ float sum_of(PARAMETERS)
{
	return step + small + large.bytes[last] + out[1];
}

extern "C" __global__ void plain(PARAMETERS)
{
	extern __shared__ float dynamic[];
	__shared__ float fixed[33];

	fixed[threadIdx.x] = dynamic[threadIdx.y] = sum_of(step, out, small, large, last);
	__syncthreads();
	out[gridDim.z * blockDim.y] = fixed[last] + dynamic[last];
}

static __device__ __noinline__ float descend(volatile float *above, int depth)
{
	volatile float here[2] = { *above };

	return depth ? descend(here, depth - 1) + here[1] : 0;
}

/* It needs every service, and a stack of unknown size. */
extern "C" __global__ void served(PARAMETERS)
{
	printf("%p %f\n", malloc(step), descend(out, last));
	cooperative_groups::this_grid().sync();
}
