/* A small GEMM of rocBLAS. With an argument it measures the row, and without it runs only one. */
#include <rocblas/rocblas.h>

#include "../examples/check.h"
#include "measure.h"

enum {
	SIDE = 64
};

static rocblas_handle handle;
static float *a, *b, *c;

static void multiply(void)
{
	const float one = 1, zero = 0;

	if (rocblas_sgemm(handle, rocblas_operation_none, rocblas_operation_none, SIDE, SIDE, SIDE,
			  &one, a, SIDE, b, SIDE, &zero, c, SIDE))
		exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
	if (rocblas_create_handle(&handle))
		return EXIT_FAILURE;
	CHECK(hipMalloc((void **)&a, sizeof(float[SIDE][SIDE])));
	CHECK(hipMalloc((void **)&b, sizeof(float[SIDE][SIDE])));
	CHECK(hipMalloc((void **)&c, sizeof(float[SIDE][SIDE])));
	multiply();
	CHECK(hipDeviceSynchronize());
	if (argc < 2)
		print_arrival();
	else
		MEASURE("HIP calls of a small rocBLAS GEMM", 48, multiply(),
			CHECK(hipDeviceSynchronize()));
	_Exit(fflush(stdout) != 0);
}
