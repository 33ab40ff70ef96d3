/*
 * Heat spreads over a plate. Each of two streams updates one half, and events make each wait for
 * the other's rows before the next step. Checked against the CPU.
 */
#include <cmath>
#include <vector>

#include <hip/hip_runtime.h>

#include "check.h"

constexpr int side = 128, cells = side * side, steps = 40;

__host__ __device__ static float relaxed(const float *plate, int cell)
{
	const int x = cell % side, y = cell / side;

	if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
		return plate[cell];
	return (plate[cell - 1] + plate[cell + 1] + plate[cell - side] + plate[cell + side]) / 4;
}

__global__ void relax(const float *before, float *after, int first_row)
{
	const int cell = (first_row + blockIdx.x) * side + threadIdx.x;

	after[cell] = relaxed(before, cell);
}

/* Returns the milliseconds that the GPU took. */
static float relax_on_gpu(float *plate)
{
	hipStream_t streams[2];
	hipEvent_t stepped[2], start, stop;
	float *copies[2], milliseconds;

	for (int half = 0; half < 2; half++) {
		CHECK(hipStreamCreateWithFlags(&streams[half], hipStreamNonBlocking));
		CHECK(hipEventCreateWithFlags(&stepped[half], hipEventDisableTiming));
		CHECK(hipMalloc(&copies[half], cells * sizeof(float)));
	}
	CHECK(hipEventCreate(&start));
	CHECK(hipEventCreate(&stop));

	CHECK(hipMemcpyAsync(copies[0], plate, cells * sizeof(float), hipMemcpyHostToDevice,
			     streams[0]));
	CHECK(hipEventRecord(start, streams[0]));
	CHECK(hipStreamWaitEvent(streams[1], start, 0));
	for (int step = 0; step < steps; step++) {
		for (int half = 0; half < 2; half++) {
			relax<<<side / 2, side, 0, streams[half]>>>(
				copies[step % 2], copies[1 - step % 2], half * side / 2);
			CHECK(hipGetLastError());
			CHECK(hipEventRecord(stepped[half], streams[half]));
		}
		for (int half = 0; half < 2; half++)
			CHECK(hipStreamWaitEvent(streams[half], stepped[1 - half], 0));
	}
	CHECK(hipEventRecord(stop, streams[0]));
	CHECK(hipMemcpyAsync(plate, copies[steps % 2], cells * sizeof(float), hipMemcpyDeviceToHost,
			     streams[0]));
	CHECK(hipStreamSynchronize(streams[0]));
	CHECK(hipEventElapsedTime(&milliseconds, start, stop));

	for (int half = 0; half < 2; half++) {
		CHECK(hipStreamDestroy(streams[half]));
		CHECK(hipEventDestroy(stepped[half]));
		CHECK(hipFree(copies[half]));
	}
	CHECK(hipEventDestroy(start));
	CHECK(hipEventDestroy(stop));
	return milliseconds;
}

int main()
{
	std::vector<float> expected(cells), next(cells);
	float *plate;

	CHECK(hipHostMalloc(&plate, cells * sizeof(float)));
	for (int cell = 0; cell < cells; cell++)
		plate[cell] = expected[cell] = cell % 37 == 0 ? 100 : 0;

	const float milliseconds = relax_on_gpu(plate);

	for (int step = 0; step < steps; step++) {
		for (int cell = 0; cell < cells; cell++)
			next[cell] = relaxed(expected.data(), cell);
		expected.swap(next);
	}
	for (int cell = 0; cell < cells; cell++) {
		if (!(std::fabs(plate[cell] - expected[cell]) < 1e-4)) {
			printf("stencil: cell %d is %g, not %g\n", cell, plate[cell],
			       expected[cell]);
			return EXIT_FAILURE;
		}
	}
	CHECK(hipHostFree(plate));
	fprintf(stderr, "stencil: the GPU took %.2f ms\n", milliseconds);
	printf("stencil: the plate after %d steps on two streams agrees with the CPU\n", steps);
}
