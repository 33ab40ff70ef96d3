/* A shared library with a target region and a variable, for tests/hip/loader.c. */
#include <omp.h>

#pragma omp declare target
int factor = 1;
#pragma omp end declare target

/* Right only if each load starts with a fresh variable on the device. */
int twice_on_gpu(int value)
{
#pragma omp target map(tofrom : value)
	value *= omp_is_initial_device() ? 0 : ++factor;
	return value;
}
