/* Programs whose outcome depends on how the software GPU is configured. */
#include "support.h"

#include <vector>

__device__ u32 counter = 7;

__global__ void increment()
{
	counter++;
}

/* More launches than a queue has slots. */
CASE(when_named, count)
{
	u32 initial, copied, last, start = 42;

	OK(hipMemcpyFromSymbol(&initial, counter, sizeof(u32)));
	OK(hipMemcpyToSymbol(counter, &start, sizeof(u32)));
	OK(hipMemcpyFromSymbol(&copied, counter, sizeof(u32)));
	for (int i = 0; i < 20000; i++)
		increment<<<1, 1>>>();
	finish();
	OK(hipMemcpyFromSymbol(&last, counter, sizeof(u32)));
	printf("initial %u, copied %u, after the kernels %u\n", initial, copied, last);
}

__global__ void add_index(u32 *to, const u32 *from)
{
	u32 i = blockIdx.x * blockDim.x + threadIdx.x;

	to[i] = from[i] + i;
}

size_t free_memory(int device)
{
	size_t free, total;

	OK(hipSetDevice(device));
	OK(hipMemGetInfo(&free, &total));
	return free;
}

/* Data goes round all the GPUs, by a copy and then by a kernel that reads its neighbour. */
CASE(when_named, peers)
{
	constexpr u32 n = 1 << 16;
	std::vector<u32> values(n, 5);
	std::vector<u32 *> memory;
	int gpus;

	OK(hipGetDeviceCount(&gpus));
	EXPECT(gpus > 1);
	for (int gpu = 0; gpu < gpus; gpu++) {
		/* Each can hold most of its memory at once, so they do not share one pool. */
		memory.push_back((u32 *)on_device<u8>(free_memory(gpu) / 4 * 3));
		OK(hipDeviceEnablePeerAccess((gpu + gpus - 1) % gpus, 0));
	}
	OK(hipMemcpy(memory[0], values.data(), n * sizeof(u32), hipMemcpyHostToDevice));
	for (int gpu = 1; gpu < gpus; gpu++)
		OK(hipMemcpyPeer(memory[gpu], gpu, memory[gpu - 1], gpu - 1, n * sizeof(u32)));
	finish();
	for (int gpu = 0; gpu < gpus; gpu++) {
		OK(hipSetDevice(gpu));
		add_index<<<n / 256, 256>>>(memory[gpu], memory[(gpu + gpus - 1) % gpus]);
		finish();
	}
	OK(hipMemcpy(values.data(), memory.back(), n * sizeof(u32), hipMemcpyDeviceToHost));
	for (u32 i = 0; i < n; i++)
		EXPECT(values[i] == 5 + gpus * i);
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
