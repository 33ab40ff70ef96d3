/* Programs that link no HIP, but open it by its path and look every function up. */
#include <dlfcn.h>
#include <stdbool.h>

#include <hip/hip_runtime_api.h>

#include "common.h"

static void *library;
static int version;

static void *look_up(const char *name)
{
	__typeof__(hipGetProcAddress) *get_address = dlsym(library, "hipGetProcAddress");
	hipDriverProcAddressQueryResult found;
	void *function;

	assert_non_null(get_address);
	assert_ok(get_address(name, &function, version / 10000000 * 100, 0, &found));
	assert_int_equal(found, HIP_GET_PROC_ADDRESS_SUCCESS);
	return function;
}

#define ASKED(name) ((__typeof__(name) *)look_up(#name))
#define EXPORTED(name) ((__typeof__(name) *)dlsym(library, #name))

/* What Triton does, in its order. */
static void a_compiler_loads_and_launches_its_code(void **state)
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

	library = dlopen(*state, RTLD_LAZY | RTLD_LOCAL);
	assert_non_null(library);
	assert_ok(EXPORTED(hipDriverGetVersion)(&version));
	assert_true(version >= 60000000);
	assert_ok(ASKED(hipGetDeviceProperties)(&device, 0));
	assert_string_equal(device.gcnArchName, "gfx90a:sramecc+:xnack-");
	assert_ok(ASKED(hipModuleLoadDataEx)(&module, read_file(MODULE), 2, options,
					     (void *[]){ (void *)sizeof(log), log }));
	assert_ok(ASKED(hipModuleGetFunction)(&meet, module, "meet"));
	assert_ok(ASKED(hipFuncGetAttribute)(&registers, HIP_FUNC_ATTRIBUTE_NUM_REGS, meet));
	assert_in_range(registers, 1, 512);

	assert_ok(ASKED(hipHostMalloc)((void **)&counts, 4 * sizeof(int), 0));
	counts[0] = counts[1] = counts[2] = counts[3] = 0;
	assert_ok(ASKED(hipPointerGetAttribute)(&on_device, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER,
						counts));
	assert_ok(ASKED(hipModuleLaunchCooperativeKernel)(meet, 3, 1, 1, 64, 1, 1, 0, NULL,
							  arguments));
	on_device += 2;
	assert_ok(ASKED(hipDrvLaunchKernelEx)(&config, meet, arguments, NULL));
	assert_ok(ASKED(hipDeviceSynchronize)());
	assert_true(counts[1] == 3 * 64 && counts[3] == 2 * 64);
}

static void binaries_from_old_compilers_find_their_names_in_cpp(void **state)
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

	library = dlopen("lib/femur/libamdhip64.so.5", RTLD_LAZY | RTLD_LOCAL);
	assert_non_null(library);
	launch = dlsym(
		library,
		"_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j");
	older_launch = dlsym(
		library,
		"_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_");
	launch_for_hcc = dlsym(
		library, "_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv");
	assert_ok(EXPORTED(hipHostMalloc)((void **)&buffer.total, sizeof(int), 0));
	*buffer.total = 0;
	assert_ok(EXPORTED(hipModuleLoad)(&module, MODULE));
	assert_ok(EXPORTED(hipModuleGetFunction)(&add, module, "add"));
	assert_ok(launch(add, 100, 1, 1, 50, 1, 1, 0, NULL, NULL, extra, NULL, NULL, 0));
	assert_ok(older_launch(add, 20, 1, 1, 10, 1, 1, 0, NULL, NULL, extra, NULL, NULL));
	launch_for_hcc(add, &(dim3){ 1, 1, 1 }, &(dim3){ 3, 1, 1 }, 0, NULL, extra);
	assert_ok(EXPORTED(hipDeviceSynchronize)());
	assert_int_equal(*buffer.total, 123);
}

static void there_is_no_precompiled_header(void **state)
{
	void (*give)(const char **, unsigned int *) = dlsym(library, "__hipGetPCH");
	const char *header = "";
	unsigned int size = 1;

	give(&header, &size);
	assert_true(!header && !size);
}

/* With a path, the first case. Each needs a process of its own, for their ABIs differ. */
int main(int argc, char **argv)
{
	const struct CMUnitTest newest[] = {
		cmocka_unit_test_prestate(a_compiler_loads_and_launches_its_code, argv[1]),
	};
	const struct CMUnitTest oldest[] = {
		cmocka_unit_test(binaries_from_old_compilers_find_their_names_in_cpp),
		cmocka_unit_test(there_is_no_precompiled_header),
	};

	return argc > 1 ? cmocka_run_group_tests(newest, NULL, NULL)
			: cmocka_run_group_tests(oldest, NULL, NULL);
}
