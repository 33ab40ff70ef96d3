/* Other ways to launch a program's kernels, what it can ask about them, and its variables. */
#include "../hip/gpu.h"

#include <hip/hip_ext.h>

#include <hip/amd_detail/hip_prof_str.h>

#define ADDRESS(kernel) reinterpret_cast<const void *>(kernel)

extern "C" __global__ void add(char step, int *total)
{
	atomicAdd(total, step);
}

__global__ __launch_bounds__(128) void bounded(int *values)
{
	__shared__ int tile[2048];

	tile[values[0]] = 1;
	__syncthreads();
	values[threadIdx.x] = tile[values[1]];
}

/* To name a register is to use all below it. */
__global__ __launch_bounds__(256) void hungry()
{
	asm volatile("" ::: "v159");
}

CASE(everywhere, a_launch_can_be_given_in_steps)
{
	int *total = shared<int>();
	const char step = 3;

	OK(hipConfigureCall(2, 5));
	OK(hipSetupArgument(&step, sizeof(step), 0));
	OK(hipSetupArgument(&total, sizeof(total), 8));
	OK(hipLaunchByPtr(ADDRESS(add)));
	OK(hipDeviceSynchronize());
	EXPECT(*total == 30);
}

CASE(on_femur, steps_out_of_order_are_refused)
{
	const int value = 0;
	hipStream_t stream;
	dim3 grid, block;
	size_t bytes;

	GIVES(hipErrorMissingConfiguration, hipSetupArgument(&value, sizeof(value), 0));
	GIVES(hipErrorMissingConfiguration, hipLaunchByPtr(ADDRESS(add)));
	OK(__hipPushCallConfiguration(2, 3, 4, hipStreamPerThread));
	GIVES(hipErrorInvalidValue, hipSetupArgument(&value, sizeof(value), SIZE_MAX));
	OK(__hipPopCallConfiguration(&grid, &block, &bytes, &stream));
	EXPECT(grid.x == 2 && block.x == 3 && bytes == 4 && stream == hipStreamPerThread);
	GIVES(hipErrorMissingConfiguration,
	      __hipPopCallConfiguration(&grid, &block, &bytes, &stream));
}

CASE(everywhere, events_that_are_given_to_a_launch_bracket_it)
{
	int *total = shared<int>();
	hipEvent_t start, stop;
	hipStream_t stream;
	float time = 0;

	OK(hipStreamCreate(&stream));
	OK(hipEventCreate(&start));
	OK(hipEventCreate(&stop));
	hipExtLaunchKernelGGL(add, 20, 100, 0, stream, start, stop, 0, char(2), total);
	OK(hipEventSynchronize(stop));
	EXPECT(*total == 4000);
	OK(hipEventElapsedTime(&time, start, stop));
	EXPECT(time > 0);
}

CASE(everywhere, a_wait_covers_launches_in_any_order)
{
	int *total = shared<int>();
	char step = 1;
	void *arguments[] = { &step, &total };

	for (int i = 0; i < 10; i++)
		OK(hipExtLaunchKernel(ADDRESS(add), 1, 10, arguments, 0, nullptr, nullptr, nullptr,
				      hipExtAnyOrderLaunch));
	OK(hipStreamSynchronize(nullptr));
	EXPECT(*total == 100);
}

#if HIP_VERSION_MAJOR >= 6
CASE(everywhere, code_that_is_built_for_whole_blocks_gets_no_partial_one)
{
	int *total = shared<int>();
	char step = 1;
	void *arguments[] = { &step, &total };
	hipFunction_t function;

	OK(hipGetFuncBySymbol(&function, ADDRESS(add)));
	OK(hipExtModuleLaunchKernel(function, 128, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
	GIVES(hipErrorInvalidValue, hipExtModuleLaunchKernel(function, 100, 1, 1, 64, 1, 1, 0,
							     nullptr, arguments, nullptr));
	OK(hipDeviceSynchronize());
	EXPECT(*total == 128);
}

CASE(everywhere, a_launch_on_a_destroyed_stream_is_refused)
{
	hipFunction_t function;
	hipStream_t stream;

	OK(hipGetFuncBySymbol(&function, ADDRESS(hungry)));
	OK(hipStreamCreate(&stream));
	OK(hipStreamDestroy(stream));
	GIVES(hipErrorInvalidValue, hipLaunchKernel(ADDRESS(hungry), 1, 1, nullptr, 0, stream));
	GIVES(HIP_VERSION_MAJOR == 6 ? hipErrorInvalidValue : hipErrorContextIsDestroyed,
	      hipModuleLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, nullptr));
}
#endif

CASE(everywhere, tracers_find_the_names_of_their_numbers)
{
	EXPECT(!strcmp(hipApiName(HIP_API_ID_hipLaunchKernel), "hipLaunchKernel"));
	EXPECT(!strcmp(hipApiName(HIP_API_ID_hipGraphLaunch), "hipGraphLaunch"));
	EXPECT(!strcmp(hipApiName(0), "unknown") && !strcmp(hipApiName(9999), "unknown"));
}

CASE(everywhere, attributes_are_those_of_the_source)
{
	hipFuncAttributes attributes;

	OK(hipFuncGetAttributes(&attributes, ADDRESS(bounded)));
	EXPECT(attributes.maxThreadsPerBlock == 128 && attributes.sharedSizeBytes == 8192);
	EXPECT(attributes.maxDynamicSharedSizeBytes == lds_per_block() - 8192);
	OK(hipFuncGetAttributes(&attributes, ADDRESS(hungry)));
	EXPECT(attributes.numRegs == 160 && attributes.localSizeBytes == 0);
	EXPECT(!strcmp(hipKernelNameRefByPtr(ADDRESS(add), nullptr), "add"));
	bounded<<<1, 129>>>(nullptr);
	GIVES(hipErrorLaunchFailure, hipGetLastError());
}

CASE(on_femur, hints_are_checked_and_read_back)
{
	const hipFuncAttribute most = hipFuncAttributeMaxDynamicSharedMemorySize;
	const hipFuncAttribute share = hipFuncAttributePreferredSharedMemoryCarveout;
	hipFuncAttributes attributes;

	GIVES(hipErrorInvalidValue, hipFuncSetAttribute(ADDRESS(add), most, lds_per_block() + 1));
	GIVES(hipErrorInvalidValue, hipFuncSetAttribute(ADDRESS(add), most, -1));
	GIVES(hipErrorInvalidValue, hipFuncSetAttribute(ADDRESS(add), share, 101));
	OK(hipFuncSetAttribute(ADDRESS(add), most, 1000));
	OK(hipFuncSetAttribute(ADDRESS(add), share, 50));
	OK(hipFuncGetAttributes(&attributes, ADDRESS(add)));
	EXPECT(attributes.maxDynamicSharedSizeBytes == 1000);
	EXPECT(attributes.preferredShmemCarveout == 50);
	OK(hipFuncSetCacheConfig(ADDRESS(add), hipFuncCachePreferL1));
	OK(hipFuncSetSharedMemConfig(ADDRESS(add), hipSharedMemBankSizeEightByte));
	GIVES(hipErrorInvalidValue, hipFuncSetSharedMemConfig(ADDRESS(add), hipSharedMemConfig(3)));
	GIVES(hipErrorInvalidDeviceFunction, hipFuncSetCacheConfig(&most, hipFuncCachePreferL1));
	GIVES(hipErrorInvalidDeviceFunction, hipFuncGetAttributes(&attributes, &most));
}

template <typename Kernel> static int blocks(Kernel kernel, int threads, size_t shared_bytes = 0)
{
	int count = -1, again = -2;

	OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&count, kernel, threads, shared_bytes));
	OK(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
		&again, kernel, threads, shared_bytes, hipOccupancyDefault));
	EXPECT(count == again);
	return count;
}

/*
 * CDNA's compute unit has 4 SIMDs of 8 waves and 512 registers, and gfx950 gives out LDS in blocks
 * of 1,280 bytes. RDNA's pair of compute units has 4 SIMDs of 16 waves, of 32 lanes.
 */
CASE(everywhere, occupancy_is_limited_by_waves_and_by_shared_memory)
{
	EXPECT(blocks(add, 64) == 32 && blocks(add, 1024) == 2);
	EQUAL(blocks(add, 65), gpu_is("gfx9") ? 16 : 21);
	EQUAL(blocks(bounded, 64, 60000), gpu_is("gfx950") ? 2 : 0);
	if (gpu_is("gfx950"))
		EXPECT(blocks(bounded, 64) == 18 && blocks(bounded, 64, 12288) == 8);
	else if (gpu_is("gfx9"))
		EXPECT(blocks(bounded, 64) == 8 && blocks(bounded, 64, 12288) == 3);
}

CASE(on_femur, occupancy_is_limited_by_registers_and_by_launch_bounds)
{
	int grid, block;

	EXPECT(blocks(add, 1025) == 0 && blocks(bounded, 129) == 0);
	GIVES(hipErrorInvalidValue,
	      hipOccupancyMaxActiveBlocksPerMultiprocessor(nullptr, add, 64, 0));
	GIVES(hipErrorInvalidValue, hipOccupancyMaxActiveBlocksPerMultiprocessor(&grid, add, 0, 0));
	if (!gpu_is("gfx9"))
		return;
	EXPECT(blocks(hungry, 64) == 12 && blocks(hungry, 256) == 3);
	OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, add, 0, 0));
	EXPECT(block == 1024 && grid == 8 * 2);
	OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, bounded, 0, 0));
	EXPECT(block == 128 && grid == 8 * (gpu_is("gfx950") ? 16 : 8));
	OK(hipOccupancyMaxPotentialBlockSize(&grid, &block, hungry, 0, 200));
	EXPECT(block == 192 && grid == 8 * 4);
}

__managed__ int counter = 5;
__managed__ double table[1000] = { 1.5 };

static int counter_at_start;

__global__ void use_managed()
{
	table[999] += table[0] * counter++;
}

CASE(everywhere, a_managed_variable_is_one_for_the_host_and_all_devices)
{
	EXPECT(counter_at_start == 5);
	for (int device = 1; device >= 0; device--) {
		counter += 10;
		OK(hipSetDevice(device));
		use_managed<<<1, 1>>>();
		OK(hipDeviceSynchronize());
	}
	EXPECT(counter == 27 && table[999] == 1.5 * (15 + 26));
}

CASE(on_femur, a_managed_variable_is_a_symbol_and_outlives_a_reset)
{
	const int value = 40;
	void *address;
	size_t size;

	OK(hipDeviceReset());
	OK(hipGetSymbolAddress(&address, HIP_SYMBOL(table)));
	OK(hipGetSymbolSize(&size, HIP_SYMBOL(table)));
	EXPECT(address == table && size == sizeof(table));
	GIVES(hipErrorInvalidValue, hipFree(address));
	OK(hipMemcpyToSymbol(HIP_SYMBOL(counter), &value, sizeof(value)));
	use_managed<<<1, 1>>>();
	OK(hipDeviceSynchronize());
	EXPECT(counter == 41);
}

int main(int argc, char **argv)
{
	/* Before any call of HIP. */
	counter_at_start = counter;
	return run_cases(argc, argv);
}
