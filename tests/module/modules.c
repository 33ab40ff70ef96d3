/* Code that a program loads itself, and the ways to launch it, through the library of ABI 7. */
#include <dirent.h>
#include <malloc.h>

#include "../hip/harness.h"
#include "support.h"

static const dim3 one = { 1, 1, 1 };
static hipModule_t module;
static hipFunction_t add, tiled, meet;
static int *counts;

static char step = 2;
static bool as_team;
static void *add_arguments[] = { &step, &counts }, *meet_arguments[] = { &counts, &as_team };

static void load(void)
{
	OK(hipHostMalloc((void **)&counts, 2 * sizeof(int), 0));
	OK(hipModuleLoad(&module, MODULE));
	OK(hipModuleGetFunction(&add, module, "add"));
	OK(hipModuleGetFunction(&tiled, module, "tiled"));
	OK(hipModuleGetFunction(&meet, module, "meet"));
}

static void expect_counts(int first, int second)
{
	OK(hipDeviceSynchronize());
	EQUAL(counts[0], first);
	EQUAL(counts[1], second);
	counts[0] = counts[1] = 0;
}

static hipError_t launch_add(unsigned int blocks, void **arguments, void **extra)
{
	return hipModuleLaunchKernel(add, blocks, 1, 1, 64, 1, 1, 0, NULL, arguments, extra);
}

CASE(on_femur, a_failed_load_or_lookup_leaves_the_last_error_alone)
{
	hipFunction_t function;
	hipModule_t other;
	size_t size;

	GIVES(hipErrorNotFound, hipModuleGetFunction(&function, module, "absent"));
	GIVES(hipErrorNotFound, hipModuleGetGlobal(NULL, &size, module, "absent"));
	GIVES(hipErrorFileNotFound, hipModuleLoad(&other, "absent"));
	OK(hipGetLastError());
	GIVES(hipErrorInvalidDevice, hipSetDevice(-1));
	GIVES(hipErrorNotFound, hipModuleGetFunction(&function, module, "absent"));
	GIVES(hipErrorInvalidDevice, hipGetLastError());
}

CASE(on_femur, arguments_come_as_a_list_or_as_one_buffer)
{
	struct {
		char step;
		int *total;
	} buffer = { 3, counts };
	size_t size = sizeof(buffer);
	void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
			  &size, HIP_LAUNCH_PARAM_END };

	OK(launch_add(1, add_arguments, NULL));
	OK(launch_add(10, NULL, extra));
	buffer.step = 0;
	GIVES(hipErrorInvalidValue, launch_add(1, add_arguments, extra));
	GIVES(hipErrorInvalidValue, launch_add(1, NULL, NULL));
	GIVES(hipErrorInvalidValue, launch_add((1 << 26) + 1, add_arguments, NULL));
	extra[2] = HIP_LAUNCH_PARAM_END;
	GIVES(hipErrorInvalidValue, launch_add(1, NULL, extra));
	expect_counts(2 * 64 + 3 * 640, 0);
}

/* A stream's first launch takes the general path, and the others the fast one. */
CASE(on_femur, repeated_launches_each_take_the_buffer_as_it_then_is)
{
	struct {
		char step;
		int *total;
	} buffer = { 0, counts };
	size_t size = sizeof(buffer);
	void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, &buffer, HIP_LAUNCH_PARAM_BUFFER_SIZE,
			  &size, HIP_LAUNCH_PARAM_END };

	for (buffer.step = 1; buffer.step <= 10; buffer.step++) {
		OK(launch_add(1, NULL, extra));
		OK(hipExtModuleLaunchKernel(add, 64, 6, 2, 32, 2, 1, 0, NULL, NULL, extra, NULL,
					    NULL, 0));
		OK(hipExtModuleLaunchKernel(add, 65, 1, 1, 32, 1, 1, 0, NULL, NULL, extra, NULL,
					    NULL, 0));
	}
	expect_counts(55 * (64 + 64 * 6 * 2 + 65), 0);
}

CASE(on_femur, a_grid_that_is_counted_in_threads_may_end_in_part_of_a_block)
{
	hipEvent_t stop;

	OK(hipEventCreate(&stop));
	OK(hipExtModuleLaunchKernel(add, 70, 5, 1, 32, 2, 4, 0, NULL, add_arguments, NULL, NULL,
				    stop, 0));
	OK(hipEventSynchronize(stop));
	EQUAL(counts[0], 2 * 350);
	OK(hipHccModuleLaunchKernel(add, 3, 1, 1, 64, 1, 1, 0, NULL, add_arguments, NULL, NULL,
				    NULL));
	GIVES(hipErrorInvalidConfiguration,
	      hipHccModuleLaunchKernel(add, 3, 1, 1, 1025, 1, 1, 0, NULL, add_arguments, NULL, NULL,
				       NULL));
	expect_counts(2 * 353, 0);
}

CASE(on_femur, a_handle_stands_in_for_a_stub)
{
	hipFunction_t same;

	OK(hipGetFuncBySymbol(&same, add));
	EQUAL(same, add);
	OK(hipLaunchKernel_spt(add, one, one, add_arguments, 0, NULL));
	OK(hipStreamSynchronize(hipStreamPerThread));
	EQUAL(counts[0], 2);
	expect_counts(2, 0);
}

CASE(on_femur, every_form_of_cooperative_launch_gives_a_barrier)
{
	hipLaunchAttribute attribute = { .id = hipLaunchAttributeCooperative,
					 .val.cooperative = 1 };
	hipLaunchConfig_t config = { { 3, 1, 1 }, { 70, 1, 1 }, 0, NULL, &attribute, 1 };
	HIP_LAUNCH_CONFIG driver_config = { 3, 1, 1, 70, 1, 1, 0, NULL, &attribute, 1 };

	OK(hipModuleLaunchCooperativeKernel(meet, 3, 1, 1, 70, 1, 1, 0, NULL, meet_arguments));
	expect_counts(210, 210);
	OK(hipLaunchCooperativeKernel_spt(meet, config.gridDim, config.blockDim, meet_arguments, 0,
					  NULL));
	expect_counts(210, 210);
	OK(hipLaunchKernelExC(&config, meet, meet_arguments));
	expect_counts(210, 210);
	OK(hipDrvLaunchKernelEx(&driver_config, meet, meet_arguments, NULL));
	expect_counts(210, 210);

	attribute.val.cooperative = 0;
	OK(hipLaunchKernelExC(&config, meet, meet_arguments));
	OK(hipDrvLaunchKernelEx(&driver_config, add, add_arguments, NULL));
	attribute.id = hipLaunchAttributeMax;
	GIVES(hipErrorInvalidValue, hipLaunchKernelExC(&config, add, add_arguments));
	expect_counts(420, 0);
}

CASE(on_femur, modules_on_two_devices_form_a_team)
{
	hipFunctionLaunchParams parts[2];
	hipModule_t modules[2];

	for (int i = 1; i >= 0; i--) {
		parts[i] = (hipFunctionLaunchParams){ NULL, 2 + i, 1, 1,    64,
						      1,    1,	   0, NULL, meet_arguments };
		OK(hipSetDevice(i));
		OK(hipStreamCreate(&parts[i].hStream));
		OK(hipModuleLoadFatBinary(&modules[i], read_file(MODULE)));
		OK(hipModuleGetFunction(&parts[i].function, modules[i], "meet"));
	}
	as_team = true;
	OK(hipModuleLaunchCooperativeKernelMultiDevice(parts, 2, 0));
	as_team = false;
	expect_counts(320, 320);
	parts[1].function = meet;
	GIVES(hipErrorInvalidDevice, hipModuleLaunchCooperativeKernelMultiDevice(parts, 2, 0));
	OK(hipModuleUnload(modules[0]) || hipModuleUnload(modules[1]));
}

static int attribute_of(hipFunction_t function, hipFunction_attribute attribute)
{
	int value;

	OK(hipFuncGetAttribute(&value, attribute, function));
	return value;
}

CASE(on_femur, a_module_describes_its_kernels)
{
	unsigned int count;

	OK(hipModuleGetFunctionCount(&count, module));
	EQUAL(count, 4);
	EXPECT(strcmp(hipKernelNameRef(tiled), "tiled") == 0);
	EQUAL(attribute_of(tiled, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK), 256);
	EQUAL(attribute_of(tiled, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES), 16384);
	EQUAL(attribute_of(tiled, HIP_FUNC_ATTRIBUTE_BINARY_VERSION), 90);
	EQUAL(attribute_of(add, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES), 65536);
	GIVES(hipErrorInvalidValue,
	      hipFuncGetAttribute((int *)&count, HIP_FUNC_ATTRIBUTE_MAX, add));
}

/* Each of the 8 compute units has 64 KiB of shared memory, and `tiled` takes 16. */
CASE(on_femur, occupancy_of_a_loaded_kernel)
{
	int blocks, threads;
	size_t bytes;

	OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, tiled, 64, 0));
	EQUAL(blocks, 4);
	OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, tiled, 64, 1,
								       hipOccupancyDefault));
	EQUAL(blocks, 3);
	OK(hipModuleOccupancyMaxPotentialBlockSize(&blocks, &threads, tiled, 0, 0));
	EXPECT(blocks == 8 * 4 && threads == 256);
	OK(hipModuleOccupancyMaxPotentialBlockSizeWithFlags(&blocks, &threads, tiled, 16384, 128,
							    hipOccupancyDefault));
	EXPECT(blocks == 8 * 2 && threads == 128);
	OK(hipOccupancyAvailableDynamicSMemPerBlock(&bytes, tiled, 2, 64));
	EQUAL(bytes, 16384);
}

CASE(on_femur, each_load_has_its_own_managed_variables)
{
	hipFunction_t note_call;
	hipModule_t second;
	int *calls[2];
	size_t size;

	OK(hipModuleLoadDataEx(&second, read_file(MODULE), 0, NULL, NULL));
	OK(hipModuleGetGlobal((void **)&calls[0], NULL, module, "calls"));
	OK(hipModuleGetGlobal((void **)&calls[1], &size, second, "calls"));
	OK(hipModuleGetFunction(&note_call, second, "note_call"));
	*calls[1] += 10;
	OK(hipModuleLaunchKernel(note_call, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
	OK(hipDeviceSynchronize());
	EXPECT(*calls[0] == 7 && *calls[1] == 18 && size == sizeof(int));
	OK(hipModuleUnload(second));
}

static void use_library(hipLibrary_t library)
{
	hipKernel_t kernel, all[5] = { 0 };
	hipLibrary_t home;
	unsigned int count;
	const char *name;
	int found = 0;

	OK(hipLibraryGetKernel(&kernel, library, "add"));
	OK(hipKernelGetName(&name, kernel));
	OK(hipKernelGetLibrary(&home, kernel));
	EXPECT(home == library && !strcmp(name, "add"));
	GIVES(hipErrorNotFound, hipLibraryGetKernel(all, library, "calls"));
	OK(hipLibraryGetKernelCount(&count, library));
	OK(hipLibraryEnumerateKernels(all, 5, library));
	for (unsigned int i = 0; i < count; i++)
		found += all[i] == kernel;
	EXPECT(count == 4 && found == 1 && !all[4]);
	for (int device = 1; device >= 0; device--) {
		OK(hipSetDevice(device));
		OK(hipLaunchKernel(kernel, one, one, add_arguments, 0, NULL));
	}
	OK(hipLibraryUnload(library));
	expect_counts(4, 0);
	GIVES(hipErrorInvalidValue, hipKernelGetName(&name, kernel));
	GIVES(hipErrorInvalidValue, hipLibraryUnload(library));
}

CASE(on_femur, a_librarys_kernels_run_on_every_device)
{
	char *image = read_file(MODULE);
	hipLibrary_t library;

	OK(hipLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0));
	memset(image, 0, 8192);
	use_library(library);
	OK(hipLibraryLoadFromFile(&library, MODULE, NULL, NULL, 0, NULL, NULL, 0));
	use_library(library);
}

CASE(on_femur, the_code_for_the_devices_features_is_chosen)
{
	hipModule_t features;
	hipFunction_t tell;

	OK(hipModuleLoad(&features, "tests/module/features.co"));
	OK(hipModuleGetFunction(&tell, features, "tell_features"));
	OK(hipModuleLaunchKernel(tell, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){ &counts }, NULL));
	expect_counts('+', '-');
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

		OK(hipModuleLoad(&passing, MODULE));
		OK(hipModuleGetFunction(&function, passing, "add"));
		OK(hipModuleGetGlobal(&variable, NULL, passing, "weights"));
		OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, NULL, add_arguments, NULL));
		OK(hipModuleUnload(passing));
		expect_counts(step, 0);
	}

	DIR *folder = opendir("/proc/self/fd");
	FILE *maps = fopen("/proc/self/maps", "r");

	while (readdir(folder))
		now.descriptors++;
	for (int letter; (letter = getc(maps)) != EOF;)
		now.mappings += letter == '\n';
	EQUAL(closedir(folder) | fclose(maps), 0);
	now.heap_bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
	OK(hipMemGetInfo(&now.device_bytes_free, &total));
	return now;
}

/*
 * ROCr keeps a pointer's room in a list for each executable that there has ever been. A pool of
 * signals may also grow in any one round, but a leak would show in all three.
 */
CASE(on_femur, loading_and_unloading_leaks_nothing)
{
	const char *asked = getenv("MODULE_LOADS");
	const long times = asked ? strtol(asked, NULL, 10) : 300;
	const size_t allowance = 3 * sizeof(void *) * times;
	struct holdings before, after = after_loading(50);
	int rounds = 0;

	do {
		before = after;
		after = after_loading(times);
	} while ((after.heap_bytes > before.heap_bytes + allowance ||
		  after.mappings > before.mappings + 10) &&
		 ++rounds < 3);
	EQUAL(after.descriptors, before.descriptors);
	EXPECT(after.mappings <= before.mappings + 10);
	EXPECT(after.heap_bytes <= before.heap_bytes + allowance);
	EQUAL(after.device_bytes_free, before.device_bytes_free);
}

int main(int argc, char **argv)
{
	before_first_case = load;
	return run_cases(argc, argv);
}
