/* A tiled matrix multiply through shared memory, checked against the CPU. */
#include <cmath>
#include <vector>

#include <hip/hip_runtime.h>

#include "check.h"

constexpr int tile = 16;

/* c (rows x columns) = a (rows x depth) times b (depth x columns). */
__global__ void multiply(const float *a, const float *b, float *c, int rows, int columns, int depth)
{
	__shared__ float a_tile[tile][tile], b_tile[tile][tile];
	const int x = threadIdx.x, y = threadIdx.y;
	const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
	float sum = 0;

	for (int k = 0; k < depth; k += tile) {
		a_tile[y][x] = row < rows && k + x < depth ? a[row * depth + k + x] : 0;
		b_tile[y][x] =
			column < columns && k + y < depth ? b[(k + y) * columns + column] : 0;
		__syncthreads();
		for (int i = 0; i < tile; i++)
			sum += a_tile[y][i] * b_tile[i][x];
		__syncthreads();
	}
	if (row < rows && column < columns)
		c[row * columns + column] = sum;
}

static float *upload(const std::vector<float> &values)
{
	float *copy;

	CHECK(hipMalloc(&copy, values.size() * sizeof(float)));
	CHECK(hipMemcpy(copy, values.data(), values.size() * sizeof(float), hipMemcpyHostToDevice));
	return copy;
}

int main()
{
	/* None is a multiple of the tile. */
	const int rows = 200, columns = 170, depth = 150;
	std::vector<float> a(rows * depth), b(depth * columns), c(rows * columns);
	hipDeviceProp_t device;

	CHECK(hipGetDeviceProperties(&device, 0));
	for (size_t i = 0; i < a.size(); i++)
		a[i] = std::sin(i * 0.37);
	for (size_t i = 0; i < b.size(); i++)
		b[i] = std::cos(i * 0.11);

	float *gpu_a = upload(a), *gpu_b = upload(b), *gpu_c = upload(c);
	const dim3 grid((columns + tile - 1) / tile, (rows + tile - 1) / tile), block(tile, tile);

	multiply<<<grid, block>>>(gpu_a, gpu_b, gpu_c, rows, columns, depth);
	CHECK(hipGetLastError());
	CHECK(hipMemcpy(c.data(), gpu_c, c.size() * sizeof(float), hipMemcpyDeviceToHost));
	for (float *matrix : { gpu_a, gpu_b, gpu_c })
		CHECK(hipFree(matrix));

	for (int i = 0; i < rows * columns; i++) {
		double expected = 0;

		for (int k = 0; k < depth; k++)
			expected +=
				(double)a[i / columns * depth + k] * b[k * columns + i % columns];
		if (!(std::fabs(c[i] - expected) < 1e-4)) {
			printf("matmul: element %d is %g, not %g\n", i, c[i], expected);
			return EXIT_FAILURE;
		}
	}
	printf("matmul: %d x %d x %d on %s agrees with the CPU\n", rows, columns, depth,
	       device.gcnArchName);
}
