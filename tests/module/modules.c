/* Code that a program loads itself, and the ways to launch it, through the library of ABI 7. */
#include <dirent.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <hip/hip_runtime_api.h>

#include "common.h"

static const dim3 one = { 1, 1, 1 };
static hipModule_t module;
static hipFunction_t add, tiled, meet;
static int *counts;

static char step = 2;
static bool as_team;
static void *add_arguments[] = { &step, &counts }, *meet_arguments[] = { &counts, &as_team };

static int load(void **state)
{
	return hipHostMalloc((void **)&counts, 2 * sizeof(int), 0) ||
	       hipModuleLoad(&module, MODULE) || hipModuleGetFunction(&add, module, "add") ||
	       hipModuleGetFunction(&tiled, module, "tiled") ||
	       hipModuleGetFunction(&meet, module, "meet");
}

static void assert_counts(int first, int second)
{
	assert_ok(hipDeviceSynchronize());
	assert_int_equal(counts[0], first);
	assert_int_equal(counts[1], second);
	counts[0] = counts[1] = 0;
}

static hipError_t launch_add(unsigned int blocks, void **arguments, void **extra)
{
	return hipModuleLaunchKernel(add, blocks, 1, 1, 64, 1, 1, 0, NULL, arguments, extra);
}

static void arguments_come_as_a_list_or_as_one_buffer(void **state)
{
	struct {
		char step;
		int *total;
	} buffer = { 3, counts };
	size_t size = sizeof(buffer);
	void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
			  &size, HIP_LAUNCH_PARAM_END };

	assert_ok(launch_add(1, add_arguments, NULL));
	assert_ok(launch_add(10, NULL, extra));
	buffer.step = 0;
	assert_int_equal(launch_add(1, add_arguments, extra), hipErrorInvalidValue);
	assert_int_equal(launch_add(1, NULL, NULL), hipErrorInvalidValue);
	assert_int_equal(launch_add((1 << 26) + 1, add_arguments, NULL), hipErrorInvalidValue);
	extra[2] = HIP_LAUNCH_PARAM_END;
	assert_int_equal(launch_add(1, NULL, extra), hipErrorInvalidValue);
	assert_counts(2 * 64 + 3 * 640, 0);
}

static void a_grid_that_is_counted_in_threads_may_end_in_part_of_a_block(void **state)
{
	hipEvent_t stop;

	assert_ok(hipEventCreate(&stop));
	assert_ok(hipExtModuleLaunchKernel(add, 70, 5, 1, 32, 2, 4, 0, NULL, add_arguments, NULL,
					   NULL, stop, 0));
	assert_ok(hipEventSynchronize(stop));
	assert_int_equal(counts[0], 2 * 350);
	assert_ok(hipHccModuleLaunchKernel(add, 3, 1, 1, 64, 1, 1, 0, NULL, add_arguments, NULL,
					   NULL, NULL));
	assert_int_equal(hipHccModuleLaunchKernel(add, 3, 1, 1, 1025, 1, 1, 0, NULL, add_arguments,
						  NULL, NULL, NULL),
			 hipErrorInvalidConfiguration);
	assert_counts(2 * 353, 0);
}

static void a_handle_stands_in_for_a_stub(void **state)
{
	hipFunction_t same;

	assert_ok(hipGetFuncBySymbol(&same, add));
	assert_ptr_equal(same, add);
	assert_ok(hipLaunchKernel_spt(add, one, one, add_arguments, 0, NULL));
	assert_ok(hipStreamSynchronize(hipStreamPerThread));
	assert_int_equal(counts[0], 2);
	assert_counts(2, 0);
}

static void every_form_of_cooperative_launch_gives_a_barrier(void **state)
{
	hipLaunchAttribute attribute = { .id = hipLaunchAttributeCooperative,
					 .val.cooperative = 1 };
	hipLaunchConfig_t config = { { 3, 1, 1 }, { 70, 1, 1 }, 0, NULL, &attribute, 1 };
	HIP_LAUNCH_CONFIG driver_config = { 3, 1, 1, 70, 1, 1, 0, NULL, &attribute, 1 };

	assert_ok(
		hipModuleLaunchCooperativeKernel(meet, 3, 1, 1, 70, 1, 1, 0, NULL, meet_arguments));
	assert_counts(210, 210);
	assert_ok(hipLaunchCooperativeKernel_spt(meet, config.gridDim, config.blockDim,
						 meet_arguments, 0, NULL));
	assert_counts(210, 210);
	assert_ok(hipLaunchKernelExC(&config, meet, meet_arguments));
	assert_counts(210, 210);
	assert_ok(hipDrvLaunchKernelEx(&driver_config, meet, meet_arguments, NULL));
	assert_counts(210, 210);

	attribute.val.cooperative = 0;
	assert_ok(hipLaunchKernelExC(&config, meet, meet_arguments));
	assert_ok(hipDrvLaunchKernelEx(&driver_config, add, add_arguments, NULL));
	attribute.id = hipLaunchAttributeMax;
	assert_int_equal(hipLaunchKernelExC(&config, add, add_arguments), hipErrorInvalidValue);
	assert_counts(420, 0);
}

static void modules_on_two_devices_form_a_team(void **state)
{
	hipFunctionLaunchParams parts[2];
	hipModule_t modules[2];

	for (int i = 1; i >= 0; i--) {
		parts[i] = (hipFunctionLaunchParams){ NULL, 2 + i, 1, 1,    64,
						      1,    1,	   0, NULL, meet_arguments };
		assert_ok(hipSetDevice(i));
		assert_ok(hipStreamCreate(&parts[i].hStream));
		assert_ok(hipModuleLoadFatBinary(&modules[i], read_file(MODULE)));
		assert_ok(hipModuleGetFunction(&parts[i].function, modules[i], "meet"));
	}
	as_team = true;
	assert_ok(hipModuleLaunchCooperativeKernelMultiDevice(parts, 2, 0));
	as_team = false;
	assert_counts(320, 320);
	parts[1].function = meet;
	assert_int_equal(hipModuleLaunchCooperativeKernelMultiDevice(parts, 2, 0),
			 hipErrorInvalidDevice);
	assert_ok(hipModuleUnload(modules[0]) || hipModuleUnload(modules[1]));
}

static int attribute_of(hipFunction_t function, hipFunction_attribute attribute)
{
	int value;

	assert_ok(hipFuncGetAttribute(&value, attribute, function));
	return value;
}

static void a_module_describes_its_kernels(void **state)
{
	unsigned int count;

	assert_ok(hipModuleGetFunctionCount(&count, module));
	assert_int_equal(count, 4);
	assert_string_equal(hipKernelNameRef(tiled), "tiled");
	assert_int_equal(attribute_of(tiled, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), 256);
	assert_int_equal(attribute_of(tiled, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES), 16384);
	assert_int_equal(attribute_of(tiled, HIP_FUNC_ATTRIBUTE_BINARY_VERSION), 90);
	assert_int_equal(attribute_of(add, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES),
			 65536);
	assert_int_equal(hipFuncGetAttribute((int *)&count, HIP_FUNC_ATTRIBUTE_MAX, add),
			 hipErrorInvalidValue);
}

/* Each of the 8 compute units has 64 KiB of shared memory, and `tiled` takes 16. */
static void occupancy_of_a_loaded_kernel(void **state)
{
	int blocks, threads;
	size_t bytes;

	assert_ok(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 64, 0));
	assert_int_equal(blocks, 4);
	assert_ok(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, tiled, 64, 1,
									      hipOccupancyDefault));
	assert_int_equal(blocks, 3);
	assert_ok(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &threads, tiled, 0, 0));
	assert_true(blocks == 8 * 4 && threads == 256);
	assert_ok(hipModuleOccupancyMaxPotentialBlockSizeWithFlags(&blocks, &threads, tiled, 16384,
								   128, hipOccupancyDefault));
	assert_true(blocks == 8 * 2 && threads == 128);
	assert_ok(hipOccupancyAvailableDynamicSMemPerBlock(&bytes, tiled, 2, 64));
	assert_int_equal(bytes, 16384);
}

static void each_load_has_its_own_managed_variables(void **state)
{
	hipFunction_t note_call;
	hipModule_t second;
	int *calls[2];
	size_t size;

	assert_ok(hipModuleLoadDataEx(&second, read_file(MODULE), 0, NULL, NULL));
	assert_ok(hipModuleGetGlobal((void **)&calls[0], NULL, module, "calls"));
	assert_ok(hipModuleGetGlobal((void **)&calls[1], &size, second, "calls"));
	assert_ok(hipModuleGetFunction(&note_call, second, "note_call"));
	*calls[1] += 10;
	assert_ok(hipModuleLaunchKernel(note_call, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
	assert_ok(hipDeviceSynchronize());
	assert_true(*calls[0] == 7 && *calls[1] == 18 && size == sizeof(int));
	assert_ok(hipModuleUnload(second));
}

static void use_library(hipLibrary_t library)
{
	hipKernel_t kernel, all[5] = { 0 };
	hipLibrary_t home;
	unsigned int count;
	const char *name;
	int found = 0;

	assert_ok(hipLibraryGetKernel(&kernel, library, "add"));
	assert_ok(hipKernelGetName(&name, kernel));
	assert_ok(hipKernelGetLibrary(&home, kernel));
	assert_true(home == library && !strcmp(name, "add"));
	assert_int_equal(hipLibraryGetKernel(all, library, "calls"), hipErrorNotFound);
	assert_ok(hipLibraryGetKernelCount(&count, library));
	assert_ok(hipLibraryEnumerateKernels(all, 5, library));
	for (unsigned int i = 0; i < count; i++)
		found += all[i] == kernel;
	assert_true(count == 4 && found == 1 && !all[4]);
	for (int device = 1; device >= 0; device--) {
		assert_ok(hipSetDevice(device));
		assert_ok(hipLaunchKernel(kernel, one, one, add_arguments, 0, NULL));
	}
	assert_ok(hipLibraryUnload(library));
	assert_counts(4, 0);
	assert_int_equal(hipKernelGetName(&name, kernel), hipErrorInvalidValue);
	assert_int_equal(hipLibraryUnload(library), hipErrorInvalidValue);
}

static void a_librarys_kernels_run_on_every_device(void **state)
{
	char *image = read_file(MODULE);
	hipLibrary_t library;

	assert_ok(hipLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0));
	memset(image, 0, 8192);
	use_library(library);
	assert_ok(hipLibraryLoadFromFile(&library, MODULE, NULL, NULL, 0, NULL, NULL, 0));
	use_library(library);
}

static void the_code_for_the_devices_features_is_chosen(void **state)
{
	hipModule_t features;
	hipFunction_t tell;

	assert_ok(hipModuleLoad(&features, "tests/module/features.co"));
	assert_ok(hipModuleGetFunction(&tell, features, "tell_features"));
	assert_ok(hipModuleLaunchKernel(tell, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){ &counts },
					NULL));
	assert_counts('+', '-');
}

struct holdings {
	long descriptors, mappings;
	size_t heap_bytes, device_bytes_free;
};

static struct holdings after_loading(long times)
{
	struct holdings now = { 0 };
	size_t total;

	while (times--) {
		hipFunction_t function;
		hipModule_t passing;
		void *variable;

		assert_ok(hipModuleLoad(&passing, MODULE));
		assert_ok(hipModuleGetFunction(&function, passing, "add"));
		assert_ok(hipModuleGetGlobal(&variable, NULL, passing, "weights"));
		assert_ok(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, add_arguments,
						NULL));
		assert_ok(hipModuleUnload(passing));
		assert_counts(step, 0);
	}

	DIR *folder = opendir("/proc/self/fd");
	FILE *maps = fopen("/proc/self/maps", "r");

	while (readdir(folder))
		now.descriptors++;
	for (int letter; (letter = getc(maps)) != EOF;)
		now.mappings += letter == '\n';
	assert_ok(closedir(folder) | fclose(maps));
	now.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
	assert_ok(hipMemGetInfo(&now.device_bytes_free, &total));
	return now;
}

/* ROCr keeps a pointer's room in a list for each executable that there has ever been. */
static void loading_and_unloading_leaks_nothing(void **state)
{
	const char *asked = getenv("MODULE_LOADS");
	const long times = asked ? strtol(asked, NULL, 10) : 300;
	const struct holdings before = after_loading(50), after = after_loading(times);

	assert_int_equal(after.descriptors, before.descriptors);
	assert_in_range(after.mappings, 0, before.mappings + 10);
	assert_in_range(after.heap_bytes, 0, before.heap_bytes + 3 * sizeof(void *) * times);
	assert_int_equal(after.device_bytes_free, before.device_bytes_free);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(arguments_come_as_a_list_or_as_one_buffer),
		cmocka_unit_test(a_grid_that_is_counted_in_threads_may_end_in_part_of_a_block),
		cmocka_unit_test(a_handle_stands_in_for_a_stub),
		cmocka_unit_test(every_form_of_cooperative_launch_gives_a_barrier),
		cmocka_unit_test(modules_on_two_devices_form_a_team),
		cmocka_unit_test(a_module_describes_its_kernels),
		cmocka_unit_test(occupancy_of_a_loaded_kernel),
		cmocka_unit_test(each_load_has_its_own_managed_variables),
		cmocka_unit_test(a_librarys_kernels_run_on_every_device),
		cmocka_unit_test(the_code_for_the_devices_features_is_chosen),
		cmocka_unit_test(loading_and_unloading_leaks_nothing),
	};

	return cmocka_run_group_tests(tests, load, NULL);
}
