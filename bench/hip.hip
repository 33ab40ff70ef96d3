/* The rows of a HIP runtime. With no argument, it only runs a first kernel. */
#include "../examples/check.h"
#include "kernel.hip"
#include "measure.h"

static void measure_rows(const char *code_object)
{
	int *out = nullptr, index = 0, value = 1, answer;
	void *arguments[] = { &out, &index, &value };
	hipFunction_t function;
	hipModule_t module;
	hipStream_t stream;

	CHECK(hipMalloc(&out, sizeof(*out)));
	CHECK(hipStreamCreate(&stream));
	CHECK(hipModuleLoad(&module, code_object));
	CHECK(hipModuleGetFunction(&function, module, "store"));

	MEASURE("launch with <<<>>>, null stream", BATCH, (store<<<1, 64>>>(out, index, value)),
		CHECK(hipDeviceSynchronize()));
	MEASURE("launch with <<<>>>, created stream", BATCH,
		(store<<<1, 64, 0, stream>>>(out, index, value)), CHECK(hipDeviceSynchronize()));
	MEASURE("hipModuleLaunchKernel", BATCH,
		CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, stream, arguments,
					    nullptr)),
		CHECK(hipDeviceSynchronize()));
	MEASURE("hipGetDevice", 16 * BATCH, CHECK(hipGetDevice(&answer)), (void)0);
	MEASURE("hipDeviceGetAttribute", 16 * BATCH,
		CHECK(hipDeviceGetAttribute(&answer, hipDeviceAttributeWarpSize, 0)), (void)0);
}

int main(int argc, char **argv)
{
	store<<<1, 64>>>(nullptr, 0, 0);
	CHECK(hipGetLastError());
	CHECK(hipDeviceSynchronize());
	if (argc > 1)
		measure_rows(argv[1]);
	else
		print_arrival();
}
