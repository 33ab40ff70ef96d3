/* Debian's rocBLAS, rocRAND, rocSPARSE and rocPRIM, each against an answer from the CPU. */
#include "../support.h"

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include <rocblas/rocblas.h>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <rocrand/rocrand.h>
#include <rocsparse/rocsparse.h>

std::mt19937 dice(1);

template <class T> T *upload(const std::vector<T> &values)
{
	T *copy = on_device<T>(values.size());

	OK(hipMemcpy(copy, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
	return copy;
}

template <class T> std::vector<T> download(const T *values, size_t count)
{
	std::vector<T> copy(count);

	OK(hipMemcpy(copy.data(), values, count * sizeof(T), hipMemcpyDeviceToHost));
	return copy;
}

/* Sums of these are exact even in f16, in any order. */
template <class T> std::vector<T> small_numbers(size_t count)
{
	std::vector<T> values(count);

	for (T &value : values)
		value = (int)(dice() % 5) - 2;
	return values;
}

/* C = 2 op(A) op(B) - C, by columns. The types are rocBLAS's names for T and for its sums. */
template <class T, class Sum>
void gemm(rocblas_handle handle, rocblas_datatype type, rocblas_datatype sum_type, int m, int n,
	  int k, int transposed)
{
	const bool flip_a = transposed & 1, flip_b = transposed & 2;
	const auto a = small_numbers<T>(m * k), b = small_numbers<T>(k * n),
		   c = small_numbers<T>(m * n);
	const Sum alpha = 2, beta = -1;
	T *result = upload(c);

	EXPECT(!rocblas_gemm_ex(
		handle, flip_a ? rocblas_operation_transpose : rocblas_operation_none,
		flip_b ? rocblas_operation_transpose : rocblas_operation_none, m, n, k, &alpha,
		upload(a), type, flip_a ? k : m, upload(b), type, flip_b ? n : k, &beta, result,
		type, m, result, type, m, sum_type, rocblas_gemm_algo_standard, 0, 0));
	const auto got = download(result, m * n);

	for (int cell = 0; cell < m * n; cell++) {
		int i = cell % m, j = cell / m, sum = 0;

		for (int l = 0; l < k; l++)
			sum += (int)a[flip_a ? i * k + l : l * m + i] *
			       (int)b[flip_b ? l * n + j : j * k + l];
		/* RDNA 3's matrix instructions add even small integers with a slight error. */
		if (std::fabs((double)got[cell] - (2 * sum - (int)c[cell])) < 1e-3)
			continue;
		fprintf(stderr,
			"GEMM of type %d, %d x %d x %d, transposed %d: %g at %d, %d, not %d\n",
			type, m, n, k, transposed, (double)got[cell], i, j, 2 * sum - (int)c[cell]);
		exit(1);
	}
}

CASE(everywhere, rocblas)
{
	const int shapes[][3] = {
		{ 128, 128, 64 }, { 67, 45, 33 }, { 260, 300, 100 }, { 16, 5, 200 }
	};
	rocblas_handle handle;

	EXPECT(!rocblas_create_handle(&handle));
	for (auto [m, n, k] : shapes) {
		for (int transposed = 0; transposed < 4; transposed++) {
			gemm<_Float16, _Float16>(handle, rocblas_datatype_f16_r,
						 rocblas_datatype_f16_r, m, n, k, transposed);
			gemm<_Float16, float>(handle, rocblas_datatype_f16_r,
					      rocblas_datatype_f32_r, m, n, k, transposed);
			gemm<float, float>(handle, rocblas_datatype_f32_r, rocblas_datatype_f32_r,
					   m, n, k, transposed);
			gemm<double, double>(handle, rocblas_datatype_f64_r, rocblas_datatype_f64_r,
					     m, n, k, transposed);
		}
	}
}

/* The library's own generators for the host are the reference. */
CASE(everywhere, rocrand)
{
	constexpr size_t count = 10000;
	u32 *numbers = on_device<u32>(count);
	float *normals = on_device<float>(count);

	for (rocrand_rng_type type :
	     { ROCRAND_RNG_PSEUDO_XORWOW, ROCRAND_RNG_PSEUDO_MRG32K3A, ROCRAND_RNG_PSEUDO_MRG31K3P,
	       ROCRAND_RNG_PSEUDO_PHILOX4_32_10, ROCRAND_RNG_PSEUDO_MTGP32,
	       ROCRAND_RNG_PSEUDO_LFSR113, ROCRAND_RNG_PSEUDO_THREEFRY2_32_20,
	       ROCRAND_RNG_PSEUDO_THREEFRY4_64_20, ROCRAND_RNG_QUASI_SOBOL32,
	       ROCRAND_RNG_QUASI_SCRAMBLED_SOBOL32 }) {
		std::vector<u32> wanted(count);
		std::vector<float> wanted_normals(count);
		rocrand_generator on_gpu, on_host;

		fprintf(stderr, "generator %d\n", type);
		EXPECT(!rocrand_create_generator(&on_gpu, type));
		EXPECT(!rocrand_create_generator_host_blocking(&on_host, type));
		EXPECT(!rocrand_generate(on_gpu, numbers, count) &&
		       !rocrand_generate(on_host, wanted.data(), count));
		EXPECT(download(numbers, count) == wanted);
		EXPECT(!rocrand_generate_normal(on_gpu, normals, count, 0, 1));
		EXPECT(!rocrand_generate_normal(on_host, wanted_normals.data(), count, 0, 1));
		const auto got = download(normals, count);

		for (size_t i = 0; i < count; i++)
			EXPECT(std::fabs(got[i] - wanted_normals[i]) < 1e-3);
		EXPECT(!rocrand_destroy_generator(on_gpu) && !rocrand_destroy_generator(on_host));
	}
}

/* Rows of very different lengths, with and without the analysis that picks another kernel. */
CASE(everywhere, rocsparse)
{
	constexpr int size = 3000;
	const auto x = small_numbers<double>(size);
	const double one = 1, zero = 0;
	std::vector<int> starts = { 0 }, columns;
	std::vector<double> wanted(size);
	rocsparse_handle handle;
	rocsparse_mat_descr description;
	rocsparse_mat_info analysis;

	for (int row = 0; row < size; row++) {
		for (int column = 0; column < size; column++) {
			if (dice() % (row % 500 ? 200 : 2) == 0)
				columns.push_back(column);
		}
		starts.push_back(columns.size());
	}
	const int count = columns.size();
	const auto values = small_numbers<double>(count);
	const int *gpu_starts = upload(starts), *gpu_columns = upload(columns);
	const double *gpu_values = upload(values);

	for (int row = 0; row < size; row++) {
		for (int i = starts[row]; i < starts[row + 1]; i++)
			wanted[row] += values[i] * x[columns[i]];
	}
	EXPECT(!rocsparse_create_handle(&handle) && !rocsparse_create_mat_descr(&description));
	EXPECT(!rocsparse_create_mat_info(&analysis));
	EXPECT(!rocsparse_dcsrmv_analysis(handle, rocsparse_operation_none, size, size, count,
					  description, gpu_values, gpu_starts, gpu_columns,
					  analysis));
	for (rocsparse_mat_info info : { rocsparse_mat_info{}, analysis }) {
		double *y = upload(x);

		EXPECT(!rocsparse_dcsrmv(handle, rocsparse_operation_none, size, size, count, &one,
					 description, gpu_values, gpu_starts, gpu_columns, info,
					 upload(x), &zero, y));
		EXPECT(download(y, size) == wanted);
	}
}

/* An algorithm is called once for the size of its workspace, and again to run. */
template <class F> void with_workspace(F algorithm)
{
	size_t bytes;

	OK(algorithm(nullptr, bytes));
	OK(algorithm(on_device<u8>(bytes), bytes));
}

CASE(everywhere, rocprim_algorithms)
{
	for (size_t count : { 1000, 100003, 1200000 }) {
		std::vector<u32> values(count), wanted(count);

		std::generate(values.begin(), values.end(), std::ref(dice));
		u32 *in = upload(values), *out = on_device<u32>(count);

		with_workspace([&](void *space, size_t &bytes) {
			return rocprim::inclusive_scan(space, bytes, in, out, count);
		});
		std::partial_sum(values.begin(), values.end(), wanted.begin());
		EXPECT(download(out, count) == wanted);
		with_workspace([&](void *space, size_t &bytes) {
			return rocprim::reduce(space, bytes, in, out, count);
		});
		EXPECT(download(out, 1)[0] == wanted.back());
		with_workspace([&](void *space, size_t &bytes) {
			return rocprim::radix_sort_keys(space, bytes, in, out, count);
		});
		std::sort(values.begin(), values.end());
		EXPECT(download(out, count) == values);
	}
}

/* Workgroups hand on their sums in 16-byte accesses. SCAN_RUNS says how often to run the scan. */
CASE(everywhere, rocprim_scan_of_64_bits)
{
	const size_t count = 1 << 24;
	const int runs = atoi(getenv("SCAN_RUNS") ?: "3");
	std::vector<u64> values(count), wanted(count);
	std::mt19937_64 random(1);
	size_t bytes;

	std::generate(values.begin(), values.end(), std::ref(random));
	std::partial_sum(values.begin(), values.end(), wanted.begin());
	u64 *in = upload(values), *out = on_device<u64>(count);

	OK(rocprim::inclusive_scan(nullptr, bytes, in, out, count));
	u8 *workspace = on_device<u8>(bytes);

	for (int run = 0; run < runs; run++) {
		OK(hipMemset(out, 0, count * sizeof(u64)));
		OK(rocprim::inclusive_scan(workspace, bytes, in, out, count));
		EXPECT(download(out, count) == wanted);
	}
	printf("%d scans of %zu elements agree with the CPU\n", runs, count);
}

int main(int argc, char **argv)
{
	run_cases_and_exit(argc, argv);
}
