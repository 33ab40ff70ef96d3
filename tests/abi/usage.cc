// What C++ programs take for granted: the constructor of dim3, default arguments and overloads.
#include <hip/hip_runtime_api.h>

static_assert(dim3().x == 1 && dim3().y == 1 && dim3().z == 1, "an empty dim3 is one thread");
static_assert(dim3(2, 3).x == 2 && dim3(2, 3).y == 3 && dim3(2, 3).z == 1, "dimensions in order");

extern float variable;

bool calls(const void *kernel, hipStream_t stream, hipMemPool_t pool, hipEvent_t event)
{
	float *data;
	void *address;
	size_t size;

	return hipMalloc(&data, 4) || hipMalloc(&address, 4) ||
	       hipMallocPitch(&data, &size, 4, 4) || hipHostMalloc(&data, 4) ||
	       hipHostAlloc(&data, 4) || hipMallocManaged(&data, 4) ||
	       hipMallocAsync(&data, 4, stream) || hipMallocAsync(&data, 4, pool, stream) ||
	       hipMallocFromPoolAsync(&data, 4, pool, stream) ||
	       hipGetSymbolAddress(&address, variable) || hipGetSymbolSize(&size, variable) ||
	       hipMemcpyToSymbol(variable, data, 4) || hipMemcpyFromSymbol(data, variable, 4) ||
	       hipMemcpyToSymbolAsync(variable, data, 4, 0, hipMemcpyDefault) ||
	       hipMemcpyFromSymbolAsync(data, variable, 4, 0, hipMemcpyDefault) ||
	       hipMemsetAsync(data, 0, 4) || hipEventRecord(event) ||
	       hipLaunchKernel(kernel, 2, dim3(8, 8), nullptr, 0);
}
