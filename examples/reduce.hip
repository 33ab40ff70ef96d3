/* A sum and a maximum by shuffles within waves and atomics between them, checked on the CPU. */
#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

#include <hip/hip_runtime.h>

#include "check.h"

struct totals {
	unsigned long long sum;
	unsigned int largest;
};

__device__ totals result;

__global__ void reduce(const unsigned int *values, size_t count)
{
	__shared__ unsigned long long block_sum;
	unsigned long long sum = 0;
	unsigned int largest = 0;

	if (threadIdx.x == 0)
		block_sum = 0;
	__syncthreads();
	for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count;
	     i += gridDim.x * blockDim.x) {
		sum += values[i];
		largest = max(largest, values[i]);
	}
	for (int distance = warpSize / 2; distance > 0; distance /= 2) {
		sum += __shfl_down(sum, distance);
		largest = max(largest, __shfl_down(largest, distance));
	}
	if (threadIdx.x % warpSize == 0) {
		atomicAdd(&block_sum, sum);
		atomicMax(&result.largest, largest);
	}
	__syncthreads();
	if (threadIdx.x == 0)
		atomicAdd(&result.sum, block_sum);
}

int main()
{
	std::vector<unsigned int> values(1000003);
	const size_t bytes = values.size() * sizeof(values[0]);
	unsigned int *gpu_values;
	totals found;

	std::generate(values.begin(), values.end(), std::mt19937(1));
	CHECK(hipMalloc(&gpu_values, bytes));
	CHECK(hipMemcpy(gpu_values, values.data(), bytes, hipMemcpyHostToDevice));
	reduce<<<64, 256>>>(gpu_values, values.size());
	CHECK(hipGetLastError());
	CHECK(hipMemcpyFromSymbol(&found, HIP_SYMBOL(result), sizeof(found)));
	CHECK(hipFree(gpu_values));

	const totals expected = { std::accumulate(values.begin(), values.end(), 0ull),
				  *std::max_element(values.begin(), values.end()) };

	if (found.sum != expected.sum || found.largest != expected.largest) {
		printf("reduce: found %llu and %u, not %llu and %u\n", found.sum, found.largest,
		       expected.sum, expected.largest);
		return EXIT_FAILURE;
	}
	printf("reduce: the sum of %zu numbers, %llu, agrees with the CPU\n", values.size(),
	       found.sum);
}
