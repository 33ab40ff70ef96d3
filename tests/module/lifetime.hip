/* Device code with a constructor and a destructor, as a program and as the module that it loads. */
#include <hip/hip_runtime.h>

extern "C" {
__device__ int constructions;
__device__ int *destructions;
}

#ifdef __HIP_DEVICE_COMPILE__
__device__ __attribute__((constructor)) void construct()
{
	constructions++;
}

__device__ __attribute__((destructor)) void destruct()
{
	if (destructions)
		++*destructions;
}
#else
/* With -fgpu-allow-device-init, the device would construct the host's cases too. */
#include "../hip/harness.h"

CASE(everywhere, a_programs_constructors_run_once_on_each_device)
{
	for (int device : { 0, 1, 0 }) {
		int count = 0;

		OK(hipSetDevice(device));
		OK(hipMemcpyFromSymbol(&count, constructions, sizeof(count)));
		EXPECT(count == 1);
	}
}

CASE(on_femur, a_programs_constructors_run_again_after_a_reset)
{
	int count = 5;

	OK(hipMemcpyToSymbol(constructions, &count, sizeof(count)));
	OK(hipDeviceReset());
	OK(hipMemcpyFromSymbol(&count, constructions, sizeof(count)));
	EXPECT(count == 1);
}

CASE(everywhere, a_module_is_constructed_as_it_loads_and_destructed_as_it_unloads)
{
	int *ends = shared<int>(), count = 0;
	hipDeviceptr_t variable;
	hipModule_t module;
	size_t size;

	OK(hipModuleLoad(&module, "tests/module/lifetime.co"));
	OK(hipModuleGetGlobal(&variable, &size, module, "constructions"));
	OK(hipMemcpyDtoH(&count, variable, size));
	EXPECT(count == 1);
	OK(hipModuleGetGlobal(&variable, &size, module, "destructions"));
	OK(hipMemcpyHtoD(variable, &ends, size));
	OK(hipModuleUnload(module));
	EXPECT(*ends == 1);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
#endif
