// Kernels on memory that HIP has never heard of, which needs XNACK. tests/omp/unified.sh runs this.
#include <sys/mman.h>

#include "../hip/harness.h"

struct __attribute__((aligned(4))) quad {
	int parts[4];
};

__global__ void add(quad *to, const quad *from, int *count)
{
	quad sum = to[threadIdx.x];

	for (int i = 0; i < 4; i++)
		sum.parts[i] += from->parts[i];
	to[threadIdx.x] = sum;
	atomicAdd_system(count, 1);
}

static const quad constant = { { 1, 2, 3, 4 } };

CASE(everywhere, a_kernel_uses_the_heap_the_stack_and_constants)
{
	int can, count = 0;
	int *block = (int *)calloc(8192, sizeof(int));
	// The hundredth item lies across two pages.
	quad *items = (quad *)(((uintptr_t)block + 8192) / 4096 * 4096 - 8) - 99;

	OK(hipDeviceGetAttribute(&can, hipDeviceAttributePageableMemoryAccess, 0));
	EXPECT(can);
	for (int round = 1; round <= 2; round++) {
		add<<<1, 200>>>(items, &constant, &count);
		OK(hipDeviceSynchronize());
		for (int i = 0; i < 800; i++)
			EQUAL(items[i / 4].parts[i % 4]++, round * (i % 4 + 2) - 1);
	}
	EQUAL(count, 400);
	free(block);
}

CASE(everywhere, ordinary_memory_takes_advice_and_prefetches)
{
	quad *items = (quad *)mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
				   -1, 0);
	int count = 0;

	OK(hipMemAdvise(items, 4096, hipMemAdviseSetPreferredLocation, 0));
	OK(hipMemPrefetchAsync(items, 4096, 0, NULL));
	add<<<1, 512>>>(items, &constant, &count);
	OK(hipDeviceSynchronize());
	EXPECT(items[0].parts[1] == 2 && items[511].parts[3] == 4);
	munmap(items, 8192);
}

static void faults(const void *target)
{
	int count = 0;

	add<<<1, 1>>>((quad *)target, &constant, &count);
	GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
}

CASE(when_named, a_page_without_access_faults)
{
	faults(mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

CASE(when_named, a_write_to_a_constant_faults)
{
	faults(&constant);
}

CASE(when_named, another_gpus_memory_faults)
{
	void *theirs;

	OK(hipSetDevice(1));
	OK(hipMalloc(&theirs, 4096));
	OK(hipSetDevice(0));
	faults(theirs);
}

CASE(when_named, an_mi300a_is_integrated_and_coherent)
{
	hipDeviceProp_t device;

	OK(hipGetDeviceProperties(&device, 0));
	EXPECT(!strncmp(device.gcnArchName, "gfx942:", 7));
	EXPECT(device.integrated && device.directManagedMemAccessFromHost);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
