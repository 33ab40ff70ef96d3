#include "omp/devices.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "omp/libomp.h"
#include "omp/report.h"
#include "runtime/start.h"
#include "util/env.h"

/* This is LLVM's default, on which recursive device code relies. */
#define DEFAULT_STACK_BYTES KIB(16)

static struct offload_device devices[FEMUR_MAX_DEVICES];

/* Compares OMP_TARGET_OFFLOAD with a word. If its value is invalid, libomp gives the warning. */
static bool policy_is(const char *word)
{
	const char *value = getenv("OMP_TARGET_OFFLOAD");
	size_t length = value ? strlen(value) : 0;

	value = femur_trim(value, &length);
	return length == strlen(word) && !strncasecmp(value, word, length);
}

static void read_settings(void)
{
	offload_info_flags |= femur_env_number("LIBOMPTARGET_INFO", -1, UINT32_MAX, 0);
	offload_settings = (struct offload_settings){
		.mandatory = policy_is("mandatory"),
		.unified_memory = offload_requirements() & REQUIRES_UNIFIED_SHARED_MEMORY,
		.teams = femur_env_number("OMP_NUM_TEAMS", 1, INT32_MAX, 0),
		.team_threads = femur_env_number("OMP_TEAMS_THREAD_LIMIT", 1, INT32_MAX, 0),
		.stack_bytes = femur_env_number("LIBOMPTARGET_STACK_SIZE", 0, FEMUR_MAX_STACK_BYTES,
						DEFAULT_STACK_BYTES),
		.shared_bytes = femur_env_number("LIBOMPTARGET_SHARED_MEMORY_SIZE", 0, KIB(64), 0),
		.heap_bytes = femur_env_number("LIBOMPTARGET_HEAP_SIZE", 1, INT64_MAX, 0),
	};
}

/* Returns whether the program can run on the GPU. If it cannot, `warn` prints the reason. */
static bool can_run_program(const struct femur_device *gpu, bool warn)
{
	const char *missing = NULL;

	if (offload_requirements() & REQUIRES_REVERSE_OFFLOAD)
		missing = "reverse_offload, which Femur does not have";
	else if (offload_settings.unified_memory && !gpu->info.svm_by_default)
		missing = "unified_shared_memory, which needs a GPU that runs with HSA_XNACK=1";
	if (missing && warn)
		femur_warn("the program requires %s", missing);
	return !missing && offload_has_code_for(gpu, warn);
}

/* A GPU that cannot run the program gets no number, unless the numbers must agree with HIP's. */
static void start_once(void)
{
	bool any_usable = false;
	int count = 0;

	read_settings();
	if (policy_is("disabled") || femur_start())
		return;
	for (int i = 0; i < femur_machine.device_count; i++) {
		bool usable = can_run_program(femur_device_at(i), false);

		any_usable |= usable;
		if (!usable && !femur_machine.hip_is_loaded)
			continue;
		devices[count].gpu = femur_device_at(i);
		devices[count].number = count;
		devices[count].table.lock = (struct femur_mutex)FEMUR_LOCK(OPENMP_DEVICE);
		count++;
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
	/* A forked child has the devices' numbers, but cannot use them. */
	return number >= 0 && number < offload_device_count() && !femur_start() ? &devices[number]
										: NULL;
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
