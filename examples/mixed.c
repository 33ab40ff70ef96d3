/*
 * HIP and OpenMP on one buffer and one stream. OpenMP allocates and fills; a HIP kernel from
 * mixed_kernel.hip squares, in the stream of an interop object; OpenMP sums.
 */
#include <omp.h>

#include "check.h"

enum {
	COUNT = 50000
};

void square_with_hip(long *values, int count, hipStream_t stream);

int main(void)
{
	const int device = omp_get_default_device();
	long *values = omp_target_alloc(COUNT * sizeof(long), device), sum = 0, expected = 0;
	omp_interop_t interop = omp_interop_none;
	size_t size;

	/* Device numbers agree, and HIP knows OpenMP's pointers. */
	CHECK(hipSetDevice(device));
	CHECK(hipMemGetAddressRange(NULL, &size, values));

#pragma omp target teams distribute parallel for is_device_ptr(values) nowait depend(out : values)
	for (int i = 0; i < COUNT; i++)
		values[i] = i;

#pragma omp interop init(targetsync : interop) depend(inout : values)
	square_with_hip(values, size / sizeof(long),
			omp_get_interop_ptr(interop, omp_ipr_targetsync, NULL));
	CHECK(hipGetLastError());
#pragma omp interop destroy(interop) depend(inout : values)

#pragma omp target teams distribute parallel for is_device_ptr(values) reduction(+ : sum) \
	depend(in : values)
	for (int i = 0; i < COUNT; i++)
		sum += values[i];
	omp_target_free(values, device);

	for (long i = 0; i < COUNT; i++)
		expected += i * i;
	if (sum != expected) {
		printf("mixed: the sum is %ld, not %ld\n", sum, expected);
		return EXIT_FAILURE;
	}
	printf("mixed: the sum of %d squares, by OpenMP and HIP, agrees with the CPU\n", COUNT);
	return EXIT_SUCCESS;
}
