/* HIP and OpenMP in one process agree on the devices' numbers, and use each other's memory. */
#include <hip/hip_runtime_api.h>
#include <omp.h>

#include "../harness.h"

CASE(on_femur, each_knows_the_others_pointers_and_devices)
{
	int count;

	EXPECT(!hipGetDeviceCount(&count) && count == omp_get_num_devices() && count > 1);
	for (int device = 0; device < count; device++) {
		int *ours = omp_target_alloc(sizeof(int), device), *theirs, value = 20;
		hipPointerAttribute_t attributes;

		EXPECT(!hipPointerGetAttributes(&attributes, ours));
		EQUAL(attributes.device, device);
		EXPECT(!hipSetDevice(device) && !hipMalloc((void **)&theirs, sizeof(int)));
		EXPECT(!hipMemcpy(ours, &value, sizeof(int), hipMemcpyHostToDevice));
		EXPECT(!hipDeviceSynchronize());
#pragma omp target device(device) is_device_ptr(ours, theirs)
		*theirs = *ours + omp_get_device_num();
		EXPECT(!omp_target_memcpy(&value, theirs, sizeof(int), 0, 0, count, device));
		EQUAL(value, 20 + device);
		EXPECT(!hipFree(theirs));
		omp_target_free(ours, device);
	}
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
