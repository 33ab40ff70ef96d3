/*
 * A profiler that gets HIP's dispatch tables from rocprofiler-register, as rocprofiler-sdk does.
 * The script makes slots.inc from AMD's header, with a line SLOT(table, function) for each entry.
 */
#include <dlfcn.h>

#include <hip/hip_runtime_api.h>

/* HIP 5 has no tables. */
#if __has_include(<hip/amd_detail/hip_api_trace.hpp>)
#include <hip/amd_detail/amd_hip_gl_interop.h>
#include <hip/hip_deprecated.h>

#include <hip/amd_detail/hip_api_trace.hpp>

#include "../harness.h"

static HipDispatchTable *runtime;
static HipCompilerDispatchTable *compiler;
static t_hipMalloc allocate;
static size_t devices_reported, bytes_allocated;
static uint64_t version_given;
static int probes;

extern "C" void *rocprofiler_configure(uint32_t, const char *, uint32_t, void *)
{
	return nullptr;
}

static hipError_t count_and_allocate(void **memory, size_t size)
{
	bytes_allocated += size;
	return allocate(memory, size);
}

extern "C" int rocprofiler_set_api_table(const char *name, uint64_t version, uint64_t,
					 void **tables, uint64_t count)
{
	EQUAL(count, 1);
	if (!strcmp(name, "hip")) {
		runtime = static_cast<HipDispatchTable *>(*tables);
		allocate = runtime->hipMalloc_fn;
		runtime->hipMalloc_fn = count_and_allocate;
		version_given = version;
	} else if (!strcmp(name, "hip_compiler")) {
		compiler = static_cast<HipCompilerDispatchTable *>(*tables);
	} else if (!strcmp(name, "hip_tools")) {
		static_cast<HipToolsDispatchTable *>(*tables)->__hipReportDevices_fn =
			[](size_t devices, const hipUUID *) { devices_reported += devices; };
	}
	return 0;
}

/* Debian's rocprofiler-register does not pass the table "hip_tools" on, so this stands in for it.
 */
#ifdef WITHOUT_THE_LIBRARY
extern "C" int rocprofiler_register_library_api_table(const char *name, uint32_t (*get_version)(),
						      uint32_t, void **tables, uint64_t count,
						      void *)
{
	return rocprofiler_set_api_table(name, get_version(), 0, tables, count);
}

CASE(on_femur, the_profiler_learns_the_devices_once)
{
	EQUAL(hipInit(0), hipSuccess);
	EQUAL(hipDeviceSynchronize(), hipSuccess);
	EQUAL(devices_reported, 2);
}
#endif

CASE(on_femur, the_profiler_sees_even_the_first_call)
{
	void *memory;

	EQUAL(hipMalloc(&memory, 1234), hipSuccess);
	EQUAL(bytes_allocated, 1234);
	EQUAL(hipFree(memory), hipSuccess);
	EQUAL(version_given / 10000, HIP_VERSION_MAJOR);
}

static void probe()
{
	probes++;
}

/* Returns whether the library exports the function. */
static bool check_slot(void *slot, const char *name)
{
	/* The header's name for this one is a macro. */
	const auto function = reinterpret_cast<void (*)()>(dlsym(
		RTLD_DEFAULT, strcmp(name, "hipChooseDevice") ? name : "hipChooseDeviceR0600"));
	auto &entry = *static_cast<void (**)()>(slot);
	const auto original = entry;

	EXPECT(original);
	if (!function)
		return false;
	fprintf(stderr, "%s\n", name);
	probes = 0;
	entry = probe;
	function();
	entry = original;
	EQUAL(probes, 1);
	return true;
}

CASE(on_femur, each_function_goes_through_the_slot_that_amds_header_gives_it)
{
	size_t slots = 0, exported = 0;
	dim3 shape;
	size_t shared;
	hipStream_t stream;

	EQUAL(hipInit(0), hipSuccess);
	EQUAL(__hipPushCallConfiguration(1, 1), hipSuccess);
	EQUAL(__hipPopCallConfiguration(&shape, &shape, &shared, &stream), hipSuccess);
	EXPECT(runtime && runtime->size >= sizeof(*runtime));
	EXPECT(compiler && compiler->size == sizeof(*compiler));
#define SLOT(table, function) slots++, exported += check_slot(&table->function##_fn, #function);
#include "slots.inc"
	EQUAL(slots, (sizeof(*runtime) + sizeof(*compiler)) / sizeof(void *) - 2);
	EXPECT(exported + 12 >= slots);
}

int main(int argc, char **argv)
{
	return run_cases(argc, argv);
}
#endif
