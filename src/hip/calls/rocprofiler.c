#include "hip/calls/rocprofiler.h"

#include <dlfcn.h>

#include "hip/entry.h"
#include "hip/properties.h"
#include "hsa/profiler.h"

#define REGISTER_LIBRARY "librocprofiler-register.so.0"
/* From rocprofiler_register_error_code_t. */
#define NO_TOOLS 1
#define UNKNOWN_TABLE 4

typedef int register_function(const char *name, uint32_t (*get_version)(void), uint32_t version,
			      void **tables, uint64_t count, uint64_t *out_id);

static struct {
	size_t size;
	void (*report_devices)(size_t count, const hipUUID *uuids);
} tools_table = { sizeof(tools_table), NULL };

static uint32_t version(void)
{
	return ABI_VERSION / 10000000 * 10000 + ABI_VERSION / 100000 % 100 * 100;
}

/*
 * AMD's ROCr links the library. Where it is loaded, it gets the tables even with no profiler, since
 * it passes them on to one that attaches later.
 */
void hip_rocprofiler_register(const char *name, void *table)
{
	static atomic_flag warned = ATOMIC_FLAG_INIT;
	register_function *function = dlsym(RTLD_DEFAULT, "rocprofiler_register_library_api_table");
	uint64_t id;

	if (!function && femur_has_rocprofiler()) {
		void *library = dlopen(REGISTER_LIBRARY, RTLD_LAZY);

		if (library)
			function = dlsym(library, "rocprofiler_register_library_api_table");
		else if (!atomic_flag_test_and_set(&warned))
			femur_warn("the profiler will see no HIP calls: %s", dlerror());
	}
	/* The program must not find our failed look-ups. */
	dlerror();

	const int result = function ? function(name, version, version(), &table, 1, &id) : 0;

	if (result > NO_TOOLS && result != UNKNOWN_TABLE)
		femur_warn("the profiler does not take the table \"%s\": error %d", name, result);
}

static void report_devices(const struct femur_tool_call *call);

/* This waits for the call that starts the runtime. */
static const struct femur_tool device_reporter = { .call_end = report_devices };

static void report_devices(const struct femur_tool_call *call)
{
	static atomic_flag reported = ATOMIC_FLAG_INIT;
	hipUUID uuids[FEMUR_MAX_DEVICES];

	(void)call;
	if (!femur_machine.ready || atomic_flag_test_and_set(&reported))
		return;
	femur_tool_unsubscribe(&device_reporter);
	for (int i = 0; i < femur_machine.device_count; i++)
		uuids[i] = hip_uuid(&femur_machine.devices[i]);
	tools_table.report_devices(femur_machine.device_count, uuids);
}

void hip_rocprofiler_register_tools_table(void)
{
	hip_rocprofiler_register("hip_tools", &tools_table);
	if (tools_table.report_devices)
		femur_tool_subscribe(&device_reporter);
}
