/* The code object that the programs in C load. */
#include <hip/hip_runtime.h>

extern "C" {
__constant__ int weights[3] = { 1, 100, 10000 };
__managed__ int calls = 7;

__global__ void add(char step, int *total)
{
	atomicAdd(total, step * weights[0]);
}

__global__ __launch_bounds__(256) void tiled(int *values)
{
	__shared__ int tile[4096];

	tile[threadIdx.x] = values[threadIdx.x];
	__syncthreads();
	values[threadIdx.x] = tile[threadIdx.x ^ 1];
}

__global__ void note_call()
{
	calls++;
}

/* Counts the threads that find, behind the barrier, that all have arrived. */
__global__ void meet(int *counts, bool as_team)
{
	if (!__ockl_grid_is_valid())
		return;
	atomicAdd_system(&counts[0], 1);
	if (as_team)
		__ockl_multi_grid_sync();
	else
		__ockl_grid_sync();
	if (atomicAdd_system(&counts[0], 0) ==
	    (as_team ? __ockl_multi_grid_size() : gridDim.x * blockDim.x))
		atomicAdd_system(&counts[1], 1);
}
}
