/* Debian's hipBLASLt against the CPU, with several of its kernels for each product. */
#include "../support.h"

#include <random>
#include <vector>

#include <hip/hip_bfloat16.h>
#include <hipblaslt/hipblaslt.h>

constexpr int KERNELS = 3;

std::mt19937 dice(1);
hipblasLtHandle_t handle;

template <class T> struct matrix {
	T *values;
	hipblasLtMatrixLayout_t layout;

	/* Sums of these values are exact in any order. */
	matrix(hipDataType type, int rows, int columns) : values(pinned<T>(rows * columns))
	{
		for (int i = 0; i < rows * columns; i++)
			values[i] = T(float(dice() % 3) - 1);
		EXPECT(!hipblasLtMatrixLayoutCreate(&layout, type, rows, columns, rows));
	}
};

/* D = 2 op(A) op(B) - C, by columns. RDNA 3 adds even small integers with a slight error. */
template <class T> void gemm(hipDataType type, int m, int n, int k, int transposed)
{
	const bool flip_a = transposed & 1, flip_b = transposed & 2;
	const matrix<T> a(type, flip_a ? k : m, flip_a ? m : k),
		b(type, flip_b ? n : k, flip_b ? k : n), c(type, m, n), d(type, m, n);
	const hipblasOperation_t flip = HIPBLAS_OP_T;
	const float alpha = 2, beta = -1;
	hipblasLtMatmulHeuristicResult_t kernels[KERNELS];
	hipblasLtMatmulPreference_t preference;
	hipblasLtMatmulDesc_t product;
	int count;

	EXPECT(!hipblasLtMatmulDescCreate(&product, HIPBLAS_COMPUTE_32F, HIP_R_32F));
	EXPECT(!flip_a || !hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_TRANSA,
							   &flip, sizeof(flip)));
	EXPECT(!flip_b || !hipblasLtMatmulDescSetAttribute(product, HIPBLASLT_MATMUL_DESC_TRANSB,
							   &flip, sizeof(flip)));
	EXPECT(!hipblasLtMatmulPreferenceCreate(&preference));
	EXPECT(!hipblasLtMatmulAlgoGetHeuristic(handle, product, a.layout, b.layout, c.layout,
						d.layout, preference, KERNELS, kernels, &count));
	EXPECT(count > 0);
	printf("type %d, %d x %d x %d, transposed %d: %d kernels\n", type, m, n, k, transposed,
	       count);
	while (count--) {
		memset(d.values, 0xff, m * n * sizeof(T));
		EXPECT(!hipblasLtMatmul(handle, product, &alpha, a.values, a.layout, b.values,
					b.layout, &beta, c.values, c.layout, d.values, d.layout,
					&kernels[count].algo, nullptr, 0, nullptr));
		finish();
		for (int cell = 0; cell < m * n; cell++) {
			const int i = cell % m, j = cell / m;
			float sum = 0;

			for (int l = 0; l < k; l++)
				sum += float(a.values[flip_a ? i * k + l : l * m + i]) *
				       float(b.values[flip_b ? l * n + j : j * k + l]);
			EXPECT(fabsf(float(d.values[cell]) - (2 * sum - float(c.values[cell]))) <
			       1e-4f);
		}
	}
}

CASE(everywhere, hipblaslt)
{
	const int shapes[][3] = { { 128, 128, 64 }, { 67, 45, 33 } };

	EXPECT(!hipblasLtCreate(&handle));
	for (auto [m, n, k] : shapes) {
		for (int transposed = 0; transposed < 4; transposed++) {
			gemm<_Float16>(HIP_R_16F, m, n, k, transposed);
			gemm<hip_bfloat16>(HIP_R_16BF, m, n, k, transposed);
		}
	}
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
