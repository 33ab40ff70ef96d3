/* Programs that link no HIP, but open it by its path and look every function up. */
#include <dlfcn.h>

#include <hip/hip_runtime_api.h>

#include "support.h"

/* This stands in for OK of hip/harness.h, which needs the library to name an error. */
#define OK(call) EQUAL(call, hipSuccess)
#define OLDEST_LIBRARY "lib/femur/libamdhip64.so.5"

static void *library;
static int version;

static void *look_up(const char *name)
{
	__typeof__(hipGetProcAddress) *get_address = dlsym(library, "hipGetProcAddress");
	hipDriverProcAddressQueryResult found;
	void *function;

	EXPECT(get_address);
	OK(get_address(name, &function, version / 10000000 * 100, 0, &found));
	EQUAL(found, HIP_GET_PROC_ADDRESS_SUCCESS);
	return function;
}

#define ASKED(name) ((__typeof__(name) *)look_up(#name))
#define EXPORTED(name) ((__typeof__(name) *)dlsym(library, #name))

/* What Triton does, in its order. It loads another ABI than the other cases, so it runs alone. */
CASE(when_named, a_compiler_loads_and_launches_its_code)
{
	hipLaunchAttribute attribute = { .id = hipLaunchAttributeCooperative,
					 .val.cooperative = 1 };
	HIP_LAUNCH_CONFIG config = { 2, 1, 1, 64, 1, 1, 0, NULL, &attribute, 1 };
	hipJitOption options[] = { hipJitOptionErrorLogBufferSizeBytes,
				   hipJitOptionErrorLogBuffer };
	char log[100] = "";
	hipDeviceProp_t device;
	hipFunction_t meet;
	hipModule_t module;
	int *counts, *on_device, registers;
	void *arguments[] = { &on_device, &(bool){ false } };

	library = dlopen("/opt/rocm/lib/libamdhip64.so.7", RTLD_LAZY | RTLD_LOCAL);
	EXPECT(library);
	OK(EXPORTED(hipDriverGetVersion)(&version));
	EXPECT(version >= 60000000);
	OK(ASKED(hipGetDeviceProperties)(&device, 0));
	EXPECT(strcmp(device.gcnArchName, "gfx90a:sramecc+:xnack-") == 0);
	OK(ASKED(hipModuleLoadDataEx)(&module, read_file(MODULE), 2, options,
				      (void *[]){ (void *)sizeof(log), log }));
	OK(ASKED(hipModuleGetFunction)(&meet, module, "meet"));
	OK(ASKED(hipFuncGetAttribute)(&registers, HIP_FUNC_ATTRIBUTE_NUM_REGS, meet));
	EXPECT(registers >= 1 && registers <= 512);

	OK(ASKED(hipHostMalloc)((void **)&counts, 4 * sizeof(int), 0));
	counts[0] = counts[1] = counts[2] = counts[3] = 0;
	OK(ASKED(hipPointerGetAttribute)(&on_device, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, counts));
	OK(ASKED(hipModuleLaunchCooperativeKernel)(meet, 3, 1, 1, 64, 1, 1, 0, NULL, arguments));
	on_device += 2;
	OK(ASKED(hipDrvLaunchKernelEx)(&config, meet, arguments, NULL));
	OK(ASKED(hipDeviceSynchronize)());
	EXPECT(counts[1] == 3 * 64 && counts[3] == 2 * 64);
}

CASE(on_femur, binaries_from_old_compilers_find_their_names_in_cpp)
{
	void (*launch_for_hcc)(const void *, const dim3 *, const dim3 *, uint32_t, hipStream_t,
			       void **);
	__typeof__(hipExtModuleLaunchKernel) *launch;
	__typeof__(hipHccModuleLaunchKernel) *older_launch;
	struct {
		char step;
		int *total;
	} buffer = { 1 };
	void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
			  &(size_t){ sizeof(buffer) }, HIP_LAUNCH_PARAM_END };
	hipFunction_t add;
	hipModule_t module;

	library = dlopen(OLDEST_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
	EXPECT(library);
	launch = dlsym(
		library,
		"_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
	older_launch = dlsym(
		library,
		"_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");
	launch_for_hcc = dlsym(
		library, "_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv");
	OK(EXPORTED(hipHostMalloc)((void **)&buffer.total, sizeof(int), 0));
	*buffer.total = 0;
	OK(EXPORTED(hipModuleLoad)(&module, MODULE));
	OK(EXPORTED(hipModuleGetFunction)(&add, module, "add"));
	OK(launch(add, 100, 1, 1, 50, 1, 1, 0, NULL, NULL, extra, NULL, NULL, 0));
	OK(older_launch(add, 20, 1, 1, 10, 1, 1, 0, NULL, NULL, extra, NULL, NULL));
	launch_for_hcc(add, &(dim3){ 1, 1, 1 }, &(dim3){ 3, 1, 1 }, 0, NULL, extra);
	OK(EXPORTED(hipDeviceSynchronize)());
	EQUAL(*buffer.total, 123);
}

CASE(on_femur, there_is_no_precompiled_header)
{
	void (*give)(const char **, unsigned int *) =
		dlsym(dlopen(OLDEST_LIBRARY, RTLD_LAZY | RTLD_LOCAL), "__hipGetPCH");
	const char *header = "";
	unsigned int size = 1;

	give(&header, &size);
	EXPECT(!header && !size);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
