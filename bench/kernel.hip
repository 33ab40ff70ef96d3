/* The one kernel of the benchmarks: as small as a kernel with three arguments gets. */
#include <hip/hip_runtime.h>

extern "C" __global__ void store(int *out, int index, int value)
{
	if (out)
		out[index] = value;
}
