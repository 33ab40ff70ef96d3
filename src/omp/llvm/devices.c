#include "omp/llvm/devices.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "omp/llvm/libomp.h"
#include "omp/llvm/observers.h"
#include "omp/llvm/report.h"
#include "omp/properties.h"
#include "runtime/start.h"
#include "tool/tool.h"

static struct offload_device devices[FEMUR_MAX_DEVICES];

/* Returns whether the program can run on the GPU. If it cannot, `warn` prints the reason. */
static bool can_run_program(const struct femur_device *gpu, bool warn)
{
	const char *missing = NULL;

	if (offload_requirements() & ~KNOWN_REQUIREMENTS)
		missing = "something that Femur does not know, from a newer compiler";
	else if (offload_requirements() & REQUIRES_REVERSE_OFFLOAD)
		missing = "reverse_offload, which Femur does not have";
	else if (offload_settings.unified_memory && !gpu->info.svm_by_default)
		missing = OFFLOAD_NEEDS_XNACK;
	if (missing && warn) {
		femur_warn("the program requires %s", missing);
		femur_tool_refuse_code("the program requires %s", missing);
	}
	return !missing && offload_has_code_for(gpu, warn);
}

/* LLVM's runtime knows an MI300A by its even chip id (offload/plugins-nextgen/amdgpu/src/rtl.cpp).
 */
static bool suits_zero_copy(const struct femur_device_info *info)
{
	const bool mi300a =
		!strncmp(info->target, "gfx942", strlen("gfx942")) && !(info->chip_id & 1);

	return !offload_settings.unified_memory && info->svm_by_default &&
	       (mi300a || offload_settings.zero_copy_on_any_gpu);
}

static void init_device(struct offload_device *device, struct femur_device *gpu)
{
	device->gpu = gpu;
	device->number = device - devices;
	device->zero_copy = suits_zero_copy(&gpu->info);
	device->table.lock = (struct femur_mutex)FEMUR_LOCK(OPENMP_DEVICE);
	snprintf(device->uid, sizeof(device->uid), "amdgpu-%s", offload_unique_name(gpu));
}

/* A GPU that cannot run the program gets no number, unless the numbers must agree with HIP's. */
static void start_once(void)
{
	bool any_usable = false;
	int count = 0;

	offload_settings_read();
	offload_settings.unified_memory = offload_requirements() & REQUIRES_UNIFIED_SHARED_MEMORY;
	if (offload_settings.disabled || femur_start())
		return;
	for (int i = 0; i < femur_machine.device_count; i++) {
		struct femur_device *gpu = &femur_machine.devices[i];
		const bool usable = can_run_program(gpu, false);

		any_usable |= usable;
		if (usable || femur_machine.hip_is_loaded)
			init_device(&devices[count++], gpu);
	}
	if (any_usable)
		offload_settings.device_count = count;
	else
		can_run_program(femur_device_at(0), true);
}

int offload_device_count(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start_once);
	return offload_settings.device_count;
}

struct offload_device *offload_device_at(int64_t number)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	/* A forked child has the devices' numbers, but cannot use them. */
	if (number < 0 || number >= offload_device_count() || femur_start())
		return NULL;
	pthread_once(&once, offload_observers_start);
	return &devices[number];
}

struct offload_device *offload_device_for(const struct source_location *where, int64_t number)
{
	int count = offload_device_count();

	if (number == DEFAULT_DEVICE)
		number = offload_default_device();

	struct offload_device *device = offload_device_at(number);

	if (likely(device) || !offload_settings.mandatory || (count && number == count))
		return device;
	if (!count)
		offload_terminate(where, "OMP_TARGET_OFFLOAD is mandatory, and no GPU can be used");
	offload_terminate(where,
			  "OMP_TARGET_OFFLOAD is mandatory, and device %" PRId64
			  " cannot be used (there are %d)",
			  number, count);
}
