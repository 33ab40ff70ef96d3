/* Plain C on the module API: loads a code object, sets its variable and launches its kernel. */
#include "check.h"

enum {
	COUNT = 10000,
	BLOCK = 128
};

int main(int argc, char **argv)
{
	static int x[COUNT], y[COUNT];
	int coefficients[3] = { 7, -3, 2 };
	unsigned int count = COUNT;
	void *gpu_x, *gpu_y, *gpu_coefficients;
	void *arguments[] = { &gpu_x, &gpu_y, &count };
	hipFunction_t polynomial;
	hipModule_t module;
	char path[4096];
	size_t size;

	/* By default, the code object lies beside the program. */
	snprintf(path, sizeof(path), argc > 1 ? "%s" : "%s.co", argv[argc > 1]);
	for (int i = 0; i < COUNT; i++)
		x[i] = i - COUNT / 2;

	CHECK(hipModuleLoad(&module, path));
	CHECK(hipModuleGetFunction(&polynomial, module, "polynomial"));
	CHECK(hipModuleGetGlobal(&gpu_coefficients, &size, module, "coefficients"));
	CHECK(hipMemcpyHtoD(gpu_coefficients, coefficients, size));
	CHECK(hipMalloc(&gpu_x, sizeof(x)));
	CHECK(hipMalloc(&gpu_y, sizeof(y)));
	CHECK(hipMemcpyHtoD(gpu_x, x, sizeof(x)));
	CHECK(hipModuleLaunchKernel(polynomial, (COUNT + BLOCK - 1) / BLOCK, 1, 1, BLOCK, 1, 1, 0,
				    NULL, arguments, NULL));
	CHECK(hipMemcpyDtoH(y, gpu_y, sizeof(y)));
	CHECK(hipFree(gpu_x));
	CHECK(hipFree(gpu_y));
	CHECK(hipModuleUnload(module));

	for (int i = 0; i < COUNT; i++) {
		int expected = 2 * x[i] * x[i] - 3 * x[i] + 7;

		if (y[i] != expected) {
			printf("module: value %d is %d, not %d\n", i, y[i], expected);
			return EXIT_FAILURE;
		}
	}
	printf("module: a polynomial at %d points agrees with the CPU\n", COUNT);
	return EXIT_SUCCESS;
}
