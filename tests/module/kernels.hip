/* What a kernel is given: arguments, geometry, memory and services. Built for each code version. */
#include <utility>

#include <dlfcn.h>

#include "../hip/gpu.h"

struct alignas(256) wide {
	int values[300];
};

__global__ void sum_arguments(char a, double b, short c, wide d, long long *out, int3 e)
{
	*out = a + static_cast<long long>(b) + c + d.values[0] + d.values[299] + e.z;
}

CASE(on_femur, arguments_of_every_size_and_alignment_arrive)
{
	long long *out = shared<long long>();
	wide d = { { 4000 } };

	d.values[299] = 50000;
	sum_arguments<<<1, 1>>>(1, 20, 300, d, out, { 0, 0, 600000 });
	OK(hipDeviceSynchronize());
	EXPECT(*out == 654321);
}

__global__ void count_threads(unsigned int *counts, uint3 *shapes)
{
	const unsigned int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
	const unsigned int thread =
		(threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;

	counts[block * blockDim.x * blockDim.y * blockDim.z + thread]++;
	shapes[0] = { gridDim.x, gridDim.y, gridDim.z };
	shapes[1] = { blockDim.x, blockDim.y, blockDim.z };
}

CASE(everywhere, each_thread_of_a_three_dimensional_grid_runs_once)
{
	const int total = 2 * 3 * 4 * 5 * 6 * 7;
	unsigned int *counts = shared<unsigned int>(total + 1);
	uint3 *shapes = shared<uint3>(2);

	count_threads<<<dim3(2, 3, 4), dim3(5, 6, 7)>>>(counts, shapes);
	OK(hipDeviceSynchronize());
	EXPECT(std::count(counts, counts + total + 1, 1) == total);
	EXPECT(shapes[0] == make_uint3(2, 3, 4) && shapes[1] == make_uint3(5, 6, 7));
}

/* Out of line, so that the pointers are generic and need the apertures. */
__device__ __noinline__ static int read_through(const volatile int *pointer)
{
	return *pointer;
}

__global__ void reverse(int *values, int last)
{
	extern __shared__ int dynamic[];
	__shared__ int fixed;
	int own = 1000;

	fixed = 100;
	dynamic[last - threadIdx.x] = values[threadIdx.x];
	__syncthreads();
	values[threadIdx.x] = read_through(&dynamic[last - (blockDim.x - 1) + threadIdx.x]) +
			      read_through(&fixed) + read_through(&own);
}

CASE(everywhere, dynamic_shared_memory_comes_after_the_fixed)
{
	int *values = shared<int>(100);

	for (int i = 0; i < 100; i++)
		values[i] = i;
	reverse<<<1, 100, 15000 * sizeof(int)>>>(values, 14999);
	OK(hipDeviceSynchronize());
	for (int i = 0; i < 100; i++)
		EXPECT(values[i] == 1100 + 99 - i);
}

__global__ void store_width(unsigned int *out)
{
	*out = blockDim.x;
}

static unsigned int *after_a_launch(unsigned int *out)
{
	store_width<<<1, 3>>>(out + 1);
	return out;
}

CASE(everywhere, an_argument_may_itself_launch)
{
	unsigned int *out = shared<unsigned int>(2);

	store_width<<<1, 5>>>(after_a_launch(out));
	OK(hipDeviceSynchronize());
	EXPECT(out[0] == 5 && out[1] == 3);
}

CASE(on_femur, a_bad_shape_is_refused_and_nothing_runs)
{
	unsigned int *out = shared<unsigned int>();

	/* 2^32 + 64 threads, which would be 64 in the packet. */
	store_width<<<(1 << 26) + 1, 64>>>(out);
	GIVES(hipErrorInvalidConfiguration, hipGetLastError());
	store_width<<<1, dim3(32, 32, 2)>>>(out);
	GIVES(hipErrorInvalidConfiguration, hipGetLastError());
	reverse<<<1, 1, lds_per_block()>>>(nullptr, 0);
	GIVES(hipErrorInvalidValue, hipGetLastError());
	GIVES(hipErrorInvalidDeviceFunction, hipLaunchKernel(out, 1, 1, nullptr, 0, nullptr));
	OK(hipDeviceSynchronize());
	EXPECT(*out == 0);
}

__host__ __device__ __noinline__ static int descend(int depth)
{
	volatile int frame[64];

	for (int i = 0; i < 64; i += 7)
		frame[i] = depth + i;
	return depth ? descend(depth - 1) * 3 % 1009 + frame[depth % 10 * 7] : 1;
}

__global__ void recurse(int *out, int depth)
{
	out[threadIdx.x] = descend(depth + threadIdx.x / 64);
}

/* 200 frames of over 256 bytes are far more than the default, or than a compiler would assume. */
CASE(on_femur, deep_recursion_runs_once_the_stack_limit_is_raised)
{
	using setter = hipError_t(int, size_t);
	/* HIP 5.2's header lacks it. */
	auto set_limit = reinterpret_cast<setter *>(dlsym(RTLD_DEFAULT, "hipDeviceSetLimit"));
	int *out = shared<int>(128);

	EXPECT(set_limit);
	OK(set_limit(0, 100000));
	recurse<<<1, 128>>>(out, 200);
	OK(hipDeviceSynchronize());
	EXPECT(out[0] == descend(200) && out[127] == descend(201));
	OK(set_limit(0, 1024));
}

__global__ void use_heap(int *out)
{
	const size_t count = threadIdx.x ? 10 : 100000;
	auto *memory = static_cast<volatile int *>(malloc(count * sizeof(int)));

	memory[count - 1] = threadIdx.x + 1;
	__syncthreads();
	out[threadIdx.x] = memory[count - 1];
	free(const_cast<int *>(memory));
}

CASE(on_femur, kernels_can_allocate)
{
	int *out = shared<int>(70);

	use_heap<<<1, 70>>>(out);
	OK(hipDeviceSynchronize());
	for (int i = 0; i < 70; i++)
		EXPECT(out[i] == i + 1);
}

__global__ void allocate(int **out, size_t size)
{
	*out = static_cast<int *>(malloc(size));
	if (*out)
		**out = 42;
}

__global__ void release(int *memory, int *out_value)
{
	*out_value = *memory;
	free(memory);
}

CASE(on_femur, an_allocation_outlives_its_kernel_and_too_large_a_one_is_null)
{
	int **memory = shared<int *>(), *value = shared<int>();

	allocate<<<1, 1>>>(memory, size_t(1) << 40);
	OK(hipDeviceSynchronize());
	EXPECT(!*memory);
	for (size_t size : { 4, 100000, 4 }) {
		allocate<<<1, 1>>>(memory, size);
		OK(hipDeviceSynchronize());
		release<<<1, 1>>>(*memory, value);
		OK(hipDeviceSynchronize());
		EXPECT(std::exchange(*value, 0) == 42);
	}
}

#ifndef BUFFERED
#define BUFFERED false
#endif

#define LINE \
	"%d%% %5.2f|%-6s|%.2s|%*d %lld %c %hhx\n", -7, 3.14159, "left", \
		"a string that takes more than one hostcall to arrive, and is then cut short", 4, \
		2, 1ll << 40, 'x', (unsigned char)255

__global__ void print(int *length)
{
	*length = printf(LINE);
}

/* The caller checks that the two lines are equal. */
CASE(when_named, printf_prints_what_the_host_would)
{
	int *length = shared<int>();

	print<<<1, 1>>>(length);
	OK(hipDeviceSynchronize());
	/* A buffered printf is formatted too late to know its length. */
	EXPECT(printf(LINE) == *length || (BUFFERED && *length == 0));
}

__global__ void print_when_open(int *gate)
{
	while (!__hip_atomic_load(gate, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_SYSTEM))
		__builtin_amdgcn_s_sleep(10);
	printf("the gate is open\n");
}

CASE(on_femur, the_launch_of_a_kernel_that_prints_does_not_wait)
{
	int *gate = shared<int>();

	for (int i = 0; i < 10; i++)
		print_when_open<<<1, 1>>>(gate);
	__atomic_store_n(gate, 1, __ATOMIC_RELEASE);
	OK(hipDeviceSynchronize());
}

__global__ void print_own_number(const char *format, int device)
{
	if (threadIdx.x % 3 == 0)
		printf(format, device, blockIdx.x * blockDim.x + threadIdx.x);
}

/* The format is not known to the compiler. The caller counts the lines. */
CASE(when_named, many_waves_print_whole_lines_before_the_wait_returns)
{
	char *format = strcpy(shared<char>(100), "device %d, thread %d of many\n");

	for (int device = 0; device < 2; device++) {
		OK(hipSetDevice(device));
		print_own_number<<<5, 150>>>(format, device);
	}
	OK(hipDeviceSynchronize());
	OK(hipSetDevice(0));
	OK(hipDeviceSynchronize());
	puts("done");
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
