/* Times the kernels of kernels.h on the software GPU. */
#include <dlfcn.h>

#include <hip/hip_runtime.h>

#include "../../examples/check.h"
#include "problems.h"

#define kernel __global__
#define __global
#define local __shared__
#define barrier(flags) __syncthreads()
#define atomic_add atomicAdd
#define ALONG(axis, name) (axis ? name.y : name.x)
#define get_local_id(axis) ALONG(axis, threadIdx)
#define get_group_id(axis) ALONG(axis, blockIdx)
#define get_num_groups(axis) ALONG(axis, gridDim)
#define get_global_id(axis) (get_group_id(axis) * ALONG(axis, blockDim) + get_local_id(axis))
#include "kernels.h"

static uint64_t (*instructions)();

template <class T>
void measure(const char *name, void (*function)(T *, const T *, const T *, int), int size,
	     unsigned int inputs, unsigned int results, dim3 threads)
{
	const dim3 group = threads.y > 1 ? dim3(TILE, TILE) : dim3(GROUP);
	const dim3 groups(threads.x / group.x, threads.y / group.y);
	T *arrays[3], *on_host = new T[inputs + results];

	for (int i = 0; i < 2; i++) {
		FILL(T, on_host, inputs, i)
		CHECK(hipMalloc(&arrays[i], inputs * sizeof(T)));
		CHECK(hipMemcpy(arrays[i], on_host, inputs * sizeof(T), hipMemcpyHostToDevice));
	}
	CHECK(hipMalloc(&arrays[2], results * sizeof(T)));
	CHECK(hipMemset(arrays[2], 0, results * sizeof(T)));
	CHECK(hipDeviceSynchronize());
	ROW(name, (function<<<groups, group>>>(arrays[2], arrays[0], arrays[1], size));
	    CHECK(hipDeviceSynchronize()),
	    CHECK(hipMemcpy(on_host, arrays[2], results * sizeof(T), hipMemcpyDeviceToHost)),
	    on_host, results, instructions());
	for (T *array : arrays)
		CHECK(hipFree(array));
	delete[] on_host;
}

int main()
{
	instructions = (uint64_t(*)())dlsym(RTLD_DEFAULT, "femur_softgpu_instructions");
	if (!instructions) {
		fprintf(stderr, "this measures the software GPU, which is not loaded\n");
		return 1;
	}
#define MEASURE_PROBLEM(name, function, type, size, inputs, results, x, y) \
	if (wanted(name)) \
		measure<type>(name, function, size, inputs, results, dim3(x, y));
	PROBLEMS(MEASURE_PROBLEM)
}
