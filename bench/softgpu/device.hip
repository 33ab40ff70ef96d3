/* Three kernels as a textbook has them, to time the software GPU's execution. */
#include <dlfcn.h>

#include <hip/hip_runtime.h>

#include "../../examples/check.h"
#include "problems.h"

constexpr int GROUP = 256;

__global__ void triad(double *a, const double *b, const double *c)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	a[i] = b[i] + 3 * c[i];
}

__global__ void multiply(float *product, const float *left, const float *right)
{
	__shared__ float left_tile[TILE][TILE], right_tile[TILE][TILE];
	const int x = threadIdx.x, y = threadIdx.y;
	const int row = blockIdx.y * TILE + y, column = blockIdx.x * TILE + x;
	float sum = 0;

	for (int k = 0; k < MATRIX_SIZE; k += TILE) {
		left_tile[y][x] = left[row * MATRIX_SIZE + k + x];
		right_tile[y][x] = right[(k + y) * MATRIX_SIZE + column];
		__syncthreads();
		for (int i = 0; i < TILE; i++)
			sum += left_tile[y][i] * right_tile[i][x];
		__syncthreads();
	}
	product[row * MATRIX_SIZE + column] = sum;
}

__global__ void attract(const body *all, body *out)
{
	const int i = blockIdx.x * blockDim.x + threadIdx.x;
	const body own = all[i];
	body pull = {};

	for (int j = 0; j < BODIES; j++) {
		float x = all[j].x - own.x, y = all[j].y - own.y, z = all[j].z - own.z;
		float inverse = rsqrtf(x * x + y * y + z * z + SOFTENING);
		float strength = all[j].mass * inverse * inverse * inverse;

		pull.x += x * strength;
		pull.y += y * strength;
		pull.z += z * strength;
	}
	out[i] = pull;
}

template <class T> T *filled(unsigned int count)
{
	T *array;

	CHECK(hipHostMalloc(&array, count * sizeof(T)));
	FILL(array, count);
	return array;
}

#define RUN(...) \
	__VA_ARGS__; \
	CHECK(hipDeviceSynchronize())

int main()
{
	auto instructions = (uint64_t(*)())dlsym(RTLD_DEFAULT, "femur_softgpu_instructions");
	constexpr int cells = MATRIX_SIZE * MATRIX_SIZE, tiles = MATRIX_SIZE / TILE;
	double *a = filled<double>(TRIAD_LENGTH), *b = filled<double>(TRIAD_LENGTH),
	       *c = filled<double>(TRIAD_LENGTH);
	float *left = filled<float>(cells), *right = filled<float>(cells),
	      *product = filled<float>(cells);
	float *bodies = filled<float>(4 * BODIES), *pulls = filled<float>(4 * BODIES);

	if (!instructions) {
		fprintf(stderr, "this measures the software GPU, which is not loaded\n");
		return 1;
	}
	ROW("stream triad", RUN(triad<<<TRIAD_LENGTH / GROUP, GROUP>>>(a, b, c)), a, TRIAD_LENGTH,
	    instructions());
	ROW("tiled matrix multiply",
	    RUN(multiply<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(product, left, right)), product,
	    cells, instructions());
	ROW("n-body", RUN(attract<<<BODIES / GROUP, GROUP>>>((body *)bodies, (body *)pulls)), pulls,
	    4 * BODIES, instructions());
}
