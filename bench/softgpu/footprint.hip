/* What the software GPU takes from the host: memory as a program touches more, and CPU at rest. */
#include <unistd.h>

#include <hip/hip_runtime.h>

#include "../../examples/check.h"
#include "../measure.h"

constexpr size_t MIB = 1 << 20, ALLOCATED = 8192 * MIB, TOUCHED = 64 * MIB;

__global__ void touch(int *words)
{
	words[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

/* GPU memory may be mapped twice, and the proportional size counts it once. */
static void print_memory(const char *row)
{
	FILE *file = fopen("/proc/self/smaps_rollup", "r");
	char line[256];

	while (file && fgets(line, sizeof(line), file)) {
		if (!strncmp(line, "Pss:", 4))
			printf("| %-44s | %8.0f MiB |\n", row, strtod(line + 4, NULL) / 1024);
	}
	if (file)
		fclose(file);
}

int main()
{
	int *small, *large;
	double start;

	printf("\n| %-44s | %12s |\n|---|--:|\n", "The whole process", "");
	CHECK(hipMalloc(&small, sizeof(int)));
	touch<<<1, 1>>>(small);
	CHECK(hipDeviceSynchronize());
	print_memory("Memory after a first kernel");
	CHECK(hipMalloc(&large, ALLOCATED));
	print_memory("After `hipMalloc` of 8 GiB");
	touch<<<TOUCHED / sizeof(int) / 256, 256>>>(large);
	CHECK(hipDeviceSynchronize());
	print_memory("After a kernel has written 64 MiB of that");

	sleep(1);
	start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
	sleep(1);
	printf("| %-44s | %10.2f %% |\n", "Share of a core in the second idle second",
	       (nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start) / 1e7);
}
